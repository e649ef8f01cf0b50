"""Holds today's code to the last release. Run it with `make test-upgrade`."""

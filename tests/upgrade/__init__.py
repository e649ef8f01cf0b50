"""Holds today's code to every release's data, and to the last one's docs: `make test-upgrade`."""

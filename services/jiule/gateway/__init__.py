"""Owns identity, sockets, fan-out, the public and the operator API, and the pages."""

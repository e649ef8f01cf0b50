"""A client for the players' protocol that reconnects and resends safely (docs/protocol.md)."""

from jiule.client.client import Client, Refused
from jiule.client.web import WebError

__all__ = ["Client", "Refused", "WebError"]

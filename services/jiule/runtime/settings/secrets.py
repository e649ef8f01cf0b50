"""Secrets come from the environment, or from the file that `NAME_FILE` names."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from jiule.runtime.errors import SetupError

LINKS: Final = (
    ("table", "wallet"),
    ("table", "dealer"),
    ("gateway", "wallet"),
    ("gateway", "dealer"),
    ("gateway", "table"),
    ("office", "wallet"),
    ("office", "dealer"),
    ("office", "table"),
)
"""Who calls whom. Each link has keys of its own, so no callee can pose as its caller elsewhere."""


def link_secret(caller: str, callee: str) -> str:
    return f"JIULE_{caller}_TO_{callee}_KEYS".upper()


KEY_NAMES: Final = ("JIULE_DEALER_KEYS", "JIULE_TOKEN_KEYS", *(link_secret(*one) for one in LINKS))


class Secrets:
    """Reads exact names only, so the variables that Kubernetes adds cannot be mistaken for one."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def find(self, name: str) -> str | None:
        if value := self._environment.get(name, "").strip():
            return value
        if not (path := self._environment.get(f"{name}_FILE")):
            return None
        try:
            data = Path(path).read_bytes()
            return data.decode(json.detect_encoding(data)).strip() or None
        except UnicodeError:
            raise SetupError(f"{name}_FILE: {path} is not UTF-8 or UTF-16 text") from None
        except OSError as error:
            raise SetupError(f"{name}_FILE: {error}") from None

    def get(self, name: str) -> str:
        if value := self.find(name):
            return value
        raise SetupError(f"set {name}, or {name}_FILE")

    def database_url(self, user: str) -> str:
        own = f"JIULE_{user.upper()}_DATABASE_URL"
        if url := self.find(own) or self.find("JIULE_DATABASE_URL"):
            return url
        raise SetupError(f"set {own} or JIULE_DATABASE_URL to a PostgreSQL URL")

    def keys(self, name: str) -> list[bytes]:
        """A ring of keys. The first is used for new work, and the rest still open old work."""
        advice = "32-byte keys in hex, separated by commas (make one with `openssl rand -hex 32`)"
        try:
            keys = [bytes.fromhex(key) for key in (self.find(name) or "").replace(",", " ").split()]
        except ValueError:
            keys = []
        if not keys or any(len(key) != 32 for key in keys):
            raise SetupError(f"set {name} to {advice}")
        return keys

"""Operators' credentials. The settings hold only their hashes."""

import hmac
from hashlib import sha256

from jiule.runtime.settings.model import OperatorSettings, Settings


def hash_of(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def operator_with(settings: Settings, token: str) -> OperatorSettings | None:
    shown = hash_of(token)
    found = (one for one in settings.operators if hmac.compare_digest(one.token_sha256, shown))
    return next(found, None) if token else None

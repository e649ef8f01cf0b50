"""Operators' credentials. The settings and the wallet hold only their hashes."""

import hmac
from hashlib import sha256
from typing import Final

from jiule.runtime.settings.model import Powers, Settings
from jiule.v1.staff_pb2 import Operator

STORED_PREFIX: Final = "jiule_"
"""Begins each token that the wallet makes, so that it need not be asked about any other."""


def hash_of(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def operator_of(name: str, powers: Powers, source: str) -> Operator:
    return Operator(
        name=name,
        scope=powers.scope,
        ceiling=powers.ceiling,
        daily_ceiling=powers.daily_ceiling,
        source=source,
        state="active",
    )


def with_allowance(operator: Operator, settings: Settings) -> Operator:
    """Support always has a daily ceiling."""
    if operator.scope == "support" and not operator.daily_ceiling:
        operator.daily_ceiling = settings.staff.support_daily_ceiling
    return operator


def operators_in(settings: Settings) -> list[Operator]:
    in_file = (operator_of(one.name, one, "file") for one in settings.operators)
    return [with_allowance(one, settings) for one in in_file]


def operator_with(settings: Settings, token: str) -> Operator | None:
    """Among those of the settings file."""
    shown = hash_of(token)
    for one in settings.operators if token else ():
        if hmac.compare_digest(one.token_sha256, shown):
            return with_allowance(operator_of(one.name, one, "file"), settings)
    return None

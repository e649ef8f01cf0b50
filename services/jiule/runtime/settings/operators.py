"""Operators' credentials. The settings and the wallet hold only their hashes."""

import hmac
from hashlib import sha256
from typing import Final

from jiule.rules.powers import only_gives
from jiule.runtime.settings.model import Settings
from jiule.v1.staff_pb2 import Operator

STORED_PREFIX: Final = "jiule_"
"""Begins each token that the wallet makes, so that it need not be asked about any other."""
LOCAL: Final = "local"
"""The operator that `jiule up` adds for the owner of its data folder."""


def hash_of(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def with_allowance(operator: Operator, settings: Settings) -> Operator:
    if only_gives(operator) and not operator.daily_ceiling:
        operator.daily_ceiling = settings.staff.support_daily_ceiling
    return operator


def operator_with(settings: Settings, token: str) -> Operator | None:
    """Among those of the settings file."""
    shown = hash_of(token)
    for one in settings.operators if token else ():
        if hmac.compare_digest(one.token_sha256, shown):
            fields = one.model_dump(exclude={"token_sha256"})
            return with_allowance(Operator(source="file", state="active", **fields), settings)
    return None

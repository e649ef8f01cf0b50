"""What a player can do in a round: bet, or leave."""

from typing import Final, NamedTuple, TypeAlias

from jiule.rules.areas import AREAS, MAX_COINS
from jiule.rules.refusals import Refusal

BET_ID_BYTES: Final = 16


class Bet(NamedTuple):
    player_id: str
    bet_id: bytes
    area: int
    amount: int


class Exit(NamedTuple):
    player_id: str
    force: bool


Move: TypeAlias = Bet | Exit


def flaw_of(bet_id: bytes, area: int, amount: int) -> Refusal | None:
    """Why no table could ever take this bet."""
    if len(bet_id) != BET_ID_BYTES:
        return Refusal.INVALID_BET_ID
    if not 1 <= area <= len(AREAS):
        return Refusal.UNKNOWN_AREA
    if not 1 <= amount <= MAX_COINS:
        return Refusal.INVALID_AMOUNT
    return None

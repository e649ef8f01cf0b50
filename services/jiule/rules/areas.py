"""The six areas, how each does in a deal, and what that pays."""

import operator
from collections.abc import Sequence
from enum import IntEnum
from typing import Final, TypeAlias

from jiule.rules.deal import Hands, Seat
from jiule.rules.hands import beats_banker, hand_of

# JavaScript holds every whole number up to here exactly.
MAX_COINS: Final = 2**53 - 1


class Area(IntEnum):
    """The numbers are part of the proof format."""

    SHUN = 1
    TIAN = 2
    DAO = 3
    BRIDGE = 4
    SHUN_CORNER = 5
    DAO_CORNER = 6

    @property
    def key(self) -> str:
        return self.name.lower()


class AreaResult(IntEnum):
    """The value is what one staked coin wins."""

    WIN = 1
    PUSH = 0
    LOSE = -1


AREAS: Final = tuple(Area)

DOORS: Final[dict[Area, tuple[Seat, ...]]] = {
    Area.SHUN: (Seat.SHUN,),
    Area.TIAN: (Seat.TIAN,),
    Area.DAO: (Seat.DAO,),
    Area.BRIDGE: (Seat.SHUN, Seat.DAO),
    Area.SHUN_CORNER: (Seat.SHUN, Seat.TIAN),
    Area.DAO_CORNER: (Seat.DAO, Seat.TIAN),
}

ByArea: TypeAlias = tuple[int, ...]
"""Coins on each area, in the order of `AREAS`."""

NO_STAKES: Final[ByArea] = (0,) * len(AREAS)


def result_of(doors_won: Sequence[bool]) -> AreaResult:
    if all(doors_won):
        return AreaResult.WIN
    return AreaResult.PUSH if any(doors_won) else AreaResult.LOSE


def judge(hands: Hands, ace_points: int) -> tuple[AreaResult, ...]:
    """How each area does, in the order of `AREAS`."""
    banker = hand_of(*hands[Seat.BANKER], ace_points)
    won = {seat: beats_banker(hand_of(*cards, ace_points), banker) for seat, cards in hands.items()}
    return tuple(result_of([won[door] for door in DOORS[area]]) for area in AREAS)


def winnings(stakes: Sequence[int], results: Sequence[AreaResult]) -> int:
    """What the stakes win from the banker, or lose to the banker if negative."""
    return sum(map(operator.mul, stakes, results))


def net_of(stakes: Sequence[int], ran_away: bool, results: Sequence[AreaResult]) -> int:
    """A bettor's result."""
    return -sum(stakes) if ran_away else winnings(stakes, results)

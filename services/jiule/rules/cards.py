"""The 32 cards. A card is written rank then suit: `QH`, `10S`, `AS`."""

from typing import Final, TypeAlias

Card: TypeAlias = str

# Every shuffle starts from this order, so it is part of the proof format.
DECK: Final[tuple[Card, ...]] = (
    "QH", "QD", "JH", "JD", "10H", "10D", "10S", "10C", "9H", "9D", "8H", "8D", "8S", "8C",
    "7H", "7D", "7S", "7C", "6H", "6D", "6S", "6C", "5H", "5D", "4H", "4D", "4S", "4C",
    "2H", "2D", "3S", "AS",
)  # fmt: skip

ACE_POINTS: Final = (1, 6)


def rank_of(card: Card) -> str:
    return card[:-1]


def is_red(card: Card) -> bool:
    return card[-1] in "HD"


def points_of(card: Card, ace_points: int) -> int:
    rank = rank_of(card)
    return {"Q": 12, "J": 11, "A": ace_points}.get(rank) or int(rank)

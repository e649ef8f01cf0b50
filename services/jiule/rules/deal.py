"""Who takes which cards from a shuffled deck."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final, TypeAlias

from jiule.rules.cards import DECK, Card, points_of


class Seat(StrEnum):
    """In the order of dealing, which is counter-clockwise."""

    BANKER = "banker"
    SHUN = "shun"
    TIAN = "tian"
    DAO = "dao"


SEATS: Final = tuple(Seat)

Hands: TypeAlias = Mapping[Seat, tuple[Card, Card]]


@dataclass(frozen=True, slots=True)
class Deal:
    turned: Card
    hands: dict[Seat, tuple[Card, Card]]


def dealing_order(turned: Card) -> tuple[Seat, ...]:
    # Count round the table from the banker. The ace is 1 here, however the room counts it.
    first = (points_of(turned, ace_points=1) - 1) % len(SEATS)
    return SEATS[first:] + SEATS[:first]


def deal_from(deck: Sequence[Card]) -> Deal:
    order = dealing_order(deck[0])
    taken = {seat: (deck[1 + 2 * turn], deck[2 + 2 * turn]) for turn, seat in enumerate(order)}
    return Deal(turned=deck[0], hands={seat: taken[seat] for seat in SEATS})


def parse_hands(value: object) -> dict[Seat, tuple[Card, Card]]:
    """Reads the `hands` object of a proof. Raises ValueError with the cause."""
    if not isinstance(value, dict):
        raise ValueError("hands must be an object with banker, shun, tian and dao")
    hands: dict[Seat, tuple[Card, Card]] = {}
    seen: set[Card] = set()
    for seat in SEATS:
        cards = value.get(seat)
        if not isinstance(cards, list) or len(cards) != 2:
            raise ValueError(f"hands.{seat} must be a list of two cards")
        for card in cards:
            if card not in DECK:
                raise ValueError(f"hands.{seat}: {card!r:.20} is not one of the 32 cards")
            if card in seen:
                raise ValueError(f"hands.{seat}: {card} is dealt twice")
            seen.add(card)
        hands[seat] = cards[0], cards[1]
    return hands

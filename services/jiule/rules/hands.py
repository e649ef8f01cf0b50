"""What two cards are called, and which of two hands is stronger."""

from dataclasses import dataclass
from functools import cache
from typing import Final

from jiule.rules.cards import Card, is_red, points_of, rank_of

POINTS_TIER: Final = 12

_PAIRS: Final[dict[frozenset[Card], tuple[int, str]]] = {
    frozenset(cards.split()): (tier, name)
    for tier, name, cards in (
        (1, "对天", "QH QD"),
        (2, "对地", "2H 2D"),
        (3, "皇帝", "AS 3S"),
        (4, "双人", "8H 8D"),
        (5, "对合", "4H 4D"),
        (6, "双梅", "10S 10C"),
        (6, "双长", "6S 6C"),
        (6, "双板凳", "4S 4C"),
        (7, "双斧头", "JH JD"),
        (7, "双红头", "10H 10D"),
        (7, "双零霖", "6H 6D"),
        (7, "双高脚", "7H 7D"),
        (8, "杂九", "9H 9D"),
        (8, "杂八", "8S 8C"),
        (8, "杂七", "7S 7C"),
        (8, "杂五", "5H 5D"),
    )
}

_NAMED_RANKS: Final[dict[frozenset[str], tuple[int, str]]] = {
    frozenset({"Q", "9"}): (9, "天王"),
    frozenset({"Q", "8"}): (10, "天杠"),
    frozenset({"2", "8"}): (11, "地杠"),
}

# A lone card ranks by the tier of its own pair, but the ace and the three come last.
_CARD_TIER: Final[dict[Card, int]] = {
    card: 9 if name == "皇帝" else tier for pair, (tier, name) in _PAIRS.items() for card in pair
}


@dataclass(frozen=True, slots=True)
class Hand:
    cards: tuple[Card, Card]
    name: str
    tier: int
    points: int
    """0 for a named hand."""
    better_card: Card

    @property
    def strength(self) -> tuple[int, int, int]:
        """Greater is stronger, and equal is a tie."""
        return -self.tier, self.points, -_CARD_TIER[self.better_card] if self.points else 0


@cache
def hand_of(first: Card, second: Card, ace_points: int) -> Hand:
    cards = first, second
    better_card = min(cards, key=lambda card: (_CARD_TIER[card], not is_red(card)))
    named = _PAIRS.get(frozenset(cards)) or _NAMED_RANKS.get(frozenset(map(rank_of, cards)))
    if named:
        tier, name = named
        return Hand(cards, name, tier, 0, better_card)
    points = (points_of(first, ace_points) + points_of(second, ace_points)) % 10
    return Hand(cards, f"{points}点", POINTS_TIER, points, better_card)


def beats_banker(door: Hand, banker: Hand) -> bool:
    """The banker wins every tie."""
    return door.strength > banker.strength

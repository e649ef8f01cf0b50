"""The exact odds, by counting every deal."""

from fractions import Fraction
from functools import cache
from itertools import combinations

from jiule.rules.cards import DECK
from jiule.rules.hands import hand_of


@cache
def doors_against_bankers(ace_points: int) -> list[list[tuple[str, str]]]:
    """For each of the banker's 496 hands, the door hands that beat it."""
    strengths = {cards: hand_of(*cards, ace_points).strength for cards in combinations(DECK, 2)}
    return [
        [
            door
            for door, strength in strengths.items()
            if strength > to_beat and door[0] not in banker and door[1] not in banker
        ]
        for banker, to_beat in strengths.items()
    ]


def door_win_chance(ace_points: int) -> Fraction:
    return Fraction(sum(map(len, doors_against_bankers(ace_points))), 496 * 435)


def both_win_chance(ace_points: int) -> Fraction:
    """The chance that a corner or the bridge wins."""
    deals = 0
    for doors in doors_against_bankers(ace_points):
        # Ordered pairs of winning hands, less those that share one card or both.
        sharing = sum(sum(card in door for door in doors) ** 2 for card in DECK) - len(doors)
        deals += len(doors) ** 2 - sharing
    return Fraction(deals, 496 * 435 * 378)


def banker_edge(ace_points: int) -> Fraction:
    """The same on every area."""
    return 1 - 2 * door_win_chance(ace_points)

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from jiule.rules.areas import AreaResult, judge
from jiule.rules.cards import DECK
from jiule.rules.deal import Seat, deal_from, dealing_order
from jiule.rules.hands import beats_banker, hand_of
from jiule.rules.odds import banker_edge, both_win_chance

FIGURES = {
    1: ([30, 44, 48, 48, 46, 48, 50, 48, 50, 48], 72, 106_339, 3082, Fraction(1541, 107880)),
    6: ([32, 42, 50, 48, 50, 46, 52, 46, 50, 44], 71, 106_311, 3138, Fraction(523, 35960)),
}
CORNERS = {1: (26_465_256, 27_461_772, 27_630_252), 6: (26_445_304, 27_480_508, 27_631_468)}


def hand(text, ace_points=1):
    return hand_of(*text.split(), ace_points)


def all_hands(ace_points):
    return [hand_of(*cards, ace_points) for cards in combinations(DECK, 2)]


def test_the_496_hands_fall_into_their_tiers():
    tiers = Counter(max(one.tier, 8) for one in all_hands(1))
    assert tiers == {8: 16, 9: 4, 10: 8, 11: 8, 12: 460}


@pytest.mark.parametrize("ace_points", [1, 6])
def test_every_exact_figure_holds(ace_points):
    by_points, strengths, wins, ties, edge = FIGURES[ace_points]
    hands = all_hands(ace_points)
    points = Counter(one.points for one in hands if one.tier == 12)
    assert [points[number] for number in range(10)] == by_points
    assert len({one.strength for one in hands}) == strengths

    apart = np.array([[not set(a.cards) & set(b.cards) for b in hands] for a in hands], float)
    beats = apart * [[beats_banker(door, banker) for door in hands] for banker in hands]
    equal = apart * [[door.strength == banker.strength for door in hands] for banker in hands]
    assert (apart.sum(), beats.sum(), equal.sum()) == (215_760, wins, ties)

    loses = apart - beats
    won, lost = ((beats @ apart) * beats).sum(), ((loses @ apart) * loses).sum()
    assert (won, 2 * ((beats @ apart) * loses).sum(), lost) == CORNERS[ace_points]
    assert Fraction(int(lost - won), 81_557_280) == edge == banker_edge(ace_points)
    assert both_win_chance(ace_points) == Fraction(int(won), 81_557_280)


def test_hands_rank_in_the_order_of_the_rules():
    ladder = "QH QD,2H 2D,AS 3S,8H 8D,4H 4D,10S 10C,JH JD,9H 9D,QH 9H,QH 8S,2H 8H,QH 7S,2H 7S,8H AS"
    ladder += ",4H 5H,6S 3S,7H AS,2H 9H,10H 10S"
    strengths = [hand(text).strength for text in ladder.split(",")]
    assert strengths == sorted(set(strengths), reverse=True)


@pytest.mark.parametrize(
    ("one", "other"),
    [("10S 10C", "4S 4C"), ("JH JD", "7H 7D"), ("8S 8C", "5H 5D"), ("QH 8H", "QD 8S"),
     ("10S 7S", "6S JH"), ("QH 5H", "QD 5D"), ("4H 6H", "JH 9H")],
)  # fmt: skip
def test_the_banker_wins_every_tie(one, other):
    assert not beats_banker(hand(one), hand(other))
    assert not beats_banker(hand(other), hand(one))


@pytest.mark.parametrize(
    ("ranks", "seat"),
    [("A 5 9", "banker"), ("2 6 10", "shun"), ("3 7 J", "tian"), ("4 8 Q", "dao")],
)
def test_the_turned_card_picks_who_takes_first(ranks, seat):
    assert {dealing_order(card)[0] for card in DECK if card[:-1] in ranks.split()} == {seat}


def test_seats_take_two_cards_each_counter_clockwise():
    deal = deal_from(["7H", *DECK[:8]])
    assert [deal.hands[Seat(name)] for name in ("tian", "dao", "banker", "shun")] == [
        DECK[at : at + 2] for at in range(0, 8, 2)
    ]


def test_a_joined_area_needs_both_its_doors():
    hands = {"banker": "9H 9D", "shun": "QH QD", "tian": "2H 2D", "dao": "5H 6S"}
    results = judge({Seat(seat): tuple(cards.split()) for seat, cards in hands.items()}, 1)
    assert [AreaResult(one).name for one in results] == [
        "WIN",
        "WIN",
        "LOSE",
        "PUSH",
        "WIN",
        "PUSH",
    ]

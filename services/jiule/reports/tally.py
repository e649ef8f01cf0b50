"""Counts what happened in any number of deals, in constant memory."""

from collections.abc import Sequence
from itertools import combinations, pairwise, permutations
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jiule.rules.areas import AREAS, DOORS
from jiule.rules.cards import DECK
from jiule.rules.deal import SEATS, dealing_order
from jiule.rules.hands import POINTS_TIER, Hand, hand_of

Numbers: TypeAlias = NDArray[np.int64]

CARDS: Final = len(DECK)
DEALT: Final = 9
LAGS: Final = (1, 2, 3, 5, 10)
CLASSES: Final = (
    *(f"tier {tier}" for tier in range(1, POINTS_TIER)),
    *(f"{points} points" for points in reversed(range(10))),
)
FIRST_SEAT: Final = np.array([SEATS.index(dealing_order(card)[0]) for card in DECK])


def class_of(hand: Hand) -> int:
    return hand.tier - 1 if hand.tier < POINTS_TIER else POINTS_TIER - 1 + 9 - hand.points


class Sums:
    """Of values whose mean should be 0."""

    def __init__(self) -> None:
        self.total = self.squares = 0.0

    def add(self, values: NDArray[np.float64]) -> None:
        self.total += float(values.sum())
        self.squares += float((values**2).sum())


class Tally:
    def __init__(self, ace_points: int, width: int, edge: float) -> None:
        """`width` is how many of each deck's cards are known: 9 from a proof, or all 32."""
        self.ace_points = ace_points
        self.rounds = self.staked_rounds = 0
        self.positions = np.zeros((width, CARDS), np.int64)
        places = {*combinations(range(DEALT), 2), *pairwise(range(width))}
        self.pairs = {pair: np.zeros(CARDS * CARDS, np.int64) for pair in sorted(places)}
        self.first_seats = np.zeros(len(SEATS), np.int64)
        self.classes = np.zeros((len(SEATS), len(CLASSES)), np.int64)
        self.areas = np.zeros((len(AREAS), 3), np.int64)
        """Lost, returned and won."""
        self.serial = {(name, lag): Sums() for name in ("turned card", "result") for lag in LAGS}
        self.level_stakes, self.real_stakes = Sums(), Sums()
        self._edge = edge
        self._strength, self._class = np.zeros((2, CARDS, CARDS), np.int64)
        hands = {
            (a, b): hand_of(DECK[a], DECK[b], ace_points) for a, b in permutations(range(CARDS), 2)
        }
        order = sorted({hand.strength for hand in hands.values()})
        for pair, hand in hands.items():
            self._strength[pair], self._class[pair] = order.index(hand.strength), class_of(hand)

    def add(self, decks: Numbers, totals: Sequence[Sequence[int]] | None = None) -> None:
        """A row for each round, in order: its cards' places in `DECK`, and its areas' stakes."""
        self.rounds += len(decks)
        for position, counts in enumerate(self.positions):
            counts += np.bincount(decks[:, position], minlength=CARDS)
        for (one, other), counts in self.pairs.items():
            counts += np.bincount(decks[:, one] * CARDS + decks[:, other], minlength=CARDS * CARDS)
        results = self._judge(decks)
        for counts, column in zip(self.areas, results.T, strict=True):
            counts += np.bincount(column + 1, minlength=3)
        surplus = -results - self._edge
        level = surplus[:, :3].sum(axis=1)
        self.level_stakes.add(level)
        if totals is not None:
            stakes = np.array(totals, np.float64)
            self.staked_rounds += int(stakes.any(axis=1).sum())
            self.real_stakes.add((surplus * stakes).sum(axis=1))
        centred = {"turned card": decks[:, 0] - (CARDS - 1) / 2, "result": level}
        for (name, lag), sums in self.serial.items():
            sums.add(centred[name][lag:] * centred[name][:-lag])

    def _judge(self, decks: Numbers) -> Numbers:
        rows, first = np.arange(len(decks)), FIRST_SEAT[decks[:, 0]]
        self.first_seats += np.bincount(first, minlength=len(SEATS))
        strengths = {}
        for number, seat in enumerate(SEATS):
            place = 1 + 2 * ((number - first) % len(SEATS))
            hand = decks[rows, place], decks[rows, place + 1]
            self.classes[number] += np.bincount(self._class[hand], minlength=len(CLASSES))
            strengths[seat] = self._strength[hand]
        won = {seat: np.where(one > strengths[SEATS[0]], 1, -1) for seat, one in strengths.items()}
        return np.stack([np.sign(sum(won[door] for door in DOORS[area])) for area in AREAS], axis=1)

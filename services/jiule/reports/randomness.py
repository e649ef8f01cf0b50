"""Tests a tally against the exact odds, and writes the report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Final

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from jiule.reports import html
from jiule.reports.tally import CARDS, CLASSES, FIRST_SEAT, Numbers, Sums, Tally, class_of
from jiule.rules.areas import AREAS, DOORS, Area
from jiule.rules.cards import DECK
from jiule.rules.deal import SEATS
from jiule.rules.hands import hand_of
from jiule.rules.odds import banker_edge, both_win_chance, door_win_chance

ALPHA: Final = 0.001
"""The chance that a fair shuffle fails the whole report."""

_LEAST_EXPECTED: Final = 10
_LEAST_ROUNDS: Final = 200


@dataclass(frozen=True, slots=True)
class Outcome:
    family: str
    name: str
    p: float | None
    """None when there are too few rounds for the test."""


def area_chances(area: Area, ace_points: int) -> list[float]:
    """Lost, returned and won."""
    win = door_win_chance(ace_points) if len(DOORS[area]) == 1 else both_win_chance(ace_points)
    lose = win + banker_edge(ace_points)
    return [float(lose), float(1 - win - lose), float(win)]


def outcomes_of(tally: Tally) -> Iterator[Outcome]:
    for position, counts in enumerate(tally.positions):
        yield Outcome("Card by position", f"position {position}", _fit(counts, [1] * CARDS))
    different = 1 - np.eye(CARDS).ravel()
    for (one, other), counts in tally.pairs.items():
        yield Outcome("Pairs of positions", f"{one} with {other}", _fit(counts, different))
    for (name, lag), sums in tally.serial.items():
        yield Outcome("Serial correlation", f"{name}, lag {lag}", _mean(sums, tally.rounds))
    yield Outcome("First seat", "all four", _fit(tally.first_seats, np.bincount(FIRST_SEAT)))
    for seat, counts in zip(SEATS, tally.classes, strict=True):
        yield Outcome("Hand classes", seat, _fit(counts, _class_counts(tally.ace_points)))
    for area, counts in zip(AREAS, tally.areas, strict=True):
        yield Outcome("Areas", area.key, _fit(counts, area_chances(area, tally.ace_points)))
    yield Outcome("The banker's edge", "level stakes", _mean(tally.level_stakes, tally.rounds))
    if tally.staked_rounds:
        p = _mean(tally.real_stakes, tally.staked_rounds)
        yield Outcome("The banker's edge", "real stakes", p)


def failures_of(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """By Holm's method, which holds however the tests depend on each other."""
    ranked = sorted((one for one in outcomes if one.p is not None), key=lambda one: one.p or 0)
    for rank, outcome in enumerate(ranked):
        if (outcome.p or 0) > ALPHA / (len(ranked) - rank):
            return ranked[:rank]
    return ranked


def _class_counts(ace_points: int) -> list[int]:
    counts = Counter(class_of(hand_of(*cards, ace_points)) for cards in combinations(DECK, 2))
    return [counts[number] for number in range(len(CLASSES))]


def _fit(counts: Numbers, weights: ArrayLike) -> float | None:
    """Pearson's chi-squared."""
    chances = np.array(weights, np.float64)
    expected = (chances / chances.sum() * counts.sum())[chances > 0]
    if expected.min() < _LEAST_EXPECTED:
        return None
    return float(stats.chisquare(counts[chances > 0], expected).pvalue)


def _mean(sums: Sums, rounds: int) -> float | None:
    if rounds < _LEAST_ROUNDS or not sums.squares:
        return None
    return float(2 * stats.norm.sf(abs(sums.total) / sums.squares**0.5))


def summary_of(tally: Tally, outcomes: Sequence[Outcome]) -> str:
    ran = sum(one.p is not None for one in outcomes)
    if failed := failures_of(outcomes):
        return f"{len(failed)} of {ran} tests failed, in {tally.rounds:,} rounds."
    short = f" {len(outcomes) - ran} tests need more rounds." if ran < len(outcomes) else ""
    return f"None of {ran} tests failed, in {tally.rounds:,} rounds.{short}"


def report_of(tally: Tally, outcomes: Sequence[Outcome], source: str) -> str:
    failed, expected = failures_of(outcomes), tally.rounds / CARDS
    ps = sorted(one.p for one in outcomes if one.p is not None)
    scores = (tally.positions - expected) / (expected * (1 - 1 / CARDS)) ** 0.5
    classes = np.array(_class_counts(tally.ace_points)) / 496
    parts = [
        html.verdict(summary_of(tally, outcomes), good=bool(ps) and not failed),
        html.section(
            "Method",
            f"Source: {source}. The ace counts {tally.ace_points}. Counts are tested against the "
            "exact odds by chi-squared, and means by a z-test. Holm's correction holds the chance "
            f"that a fair shuffle fails any test to {ALPHA:.1%}. Statistics can find a bias, but "
            "cannot show that cards were unpredictable: that is what the proofs are for.",
        ),
        html.section("All p-values", "In order. A fair shuffle stays near the straight line."),
        html.lines({"observed": ps, "fair": [n / len(ps) for n in range(len(ps))]}, "tests"),
        html.section(
            "Card by position",
            "Each count's distance from its expectation: blue is low and red is high, at full "
            "strength from five standard deviations. Position 0 is the turned card.",
        ),
        html.heat_map(scores.tolist(), [str(n) for n in range(len(scores))], DECK),
        html.section("Areas", "Observed shares, with the exact ones in brackets."),
        html.table(("Area", "Lost", "Returned", "Won", "Banker's edge"), _area_rows(tally)),
        html.section("Hand classes", "Each seat's share of hands, beside the exact one."),
        html.table(
            ("Class", "Exact", *SEATS),
            (
                (name, *(f"{share:.4%}" for share in (exact, *(counts / tally.rounds))))
                for name, exact, counts in zip(CLASSES, classes, tally.classes.T, strict=True)
            ),
        ),
        html.section("Every test", "A small p-value alone is no failure among so many."),
        html.table(
            ("Test", "p", "Verdict"),
            (
                (f"{one.family}: {one.name}", "", "too few rounds")
                if one.p is None
                else (
                    f"{one.family}: {one.name}",
                    f"{one.p:.3g}",
                    "FAILED" if one in failed else "passed",
                )
                for one in outcomes
            ),
        ),
    ]
    return html.page("Jiule: a report on the shuffle", parts)


def _area_rows(tally: Tally) -> Iterator[list[str]]:
    for area, counts in zip(AREAS, tally.areas, strict=True):
        seen, exact = (counts / tally.rounds).tolist(), area_chances(area, tally.ace_points)
        both = zip([*seen, seen[0] - seen[2]], [*exact, exact[0] - exact[2]], strict=True)
        yield [area.key, *(f"{share:.3%} ({chance:.3%})" for share, chance in both)]

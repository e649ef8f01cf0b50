import json

import numpy as np
import pytest

from jiule.reports.randomness import failures_of, outcomes_of
from jiule.reports.tally import Tally
from jiule.rules.areas import judge
from jiule.rules.cards import DECK
from jiule.rules.deal import deal_from
from jiule.rules.odds import banker_edge
from tests.harness.command import jiule
from tests.harness.proofs import chain_of_proofs


def shuffled(count, pick):
    random = np.random.default_rng(count)
    decks, rows = np.tile(np.arange(32), (count, 1)), np.arange(count)
    for last in range(31, 0, -1):
        other = pick(random, last, count)
        decks[rows, last], decks[rows, other] = decks[rows, other], decks[rows, last]
    return decks


def fair(random, last, count):
    return random.integers(0, last + 1, count)


def failed_families(decks):
    tally = Tally(1, 32, float(banker_edge(1)))
    tally.add(decks)
    return {one.family for one in failures_of(list(outcomes_of(tally)))}


def test_a_fair_shuffle_passes():
    assert failed_families(shuffled(300_000, fair)) == set()


@pytest.mark.parametrize(
    "pick",
    [
        lambda random, last, count: random.integers(0, 256, count) % (last + 1),
        lambda random, last, count: random.integers(0, last, count),
        lambda random, last, count: random.integers(0, 32, count),
    ],
    ids=["modulo bias", "Sattolo", "swapping with any position"],
)
def test_a_biased_shuffle_is_caught(pick):
    assert "Card by position" in failed_families(shuffled(100_000, pick))


def test_a_house_that_redraws_one_in_fifty_of_its_losing_rounds_is_caught():
    decks, spare = shuffled(600_000, fair), shuffled(12_001, fair)
    for row in range(0, len(decks), 50):
        results = judge(deal_from([DECK[place] for place in decks[row]]).hands, 1)
        if sum(results) > 0:
            decks[row] = spare[row // 50]
    assert "The banker's edge" in failed_families(decks)


def test_the_tally_judges_as_the_rules_do():
    decks, tally = shuffled(500, fair), Tally(6, 32, 0)
    tally.add(decks)
    results = np.array([judge(deal_from([DECK[at] for at in deck]).hands, 6) for deck in decks])
    assert tally.areas.tolist() == [[(area == r).sum() for r in (-1, 0, 1)] for area in results.T]


async def test_the_command_reports_on_history_and_says_what_needs_more_rounds(tmp_path):
    given = "\n".join(map(json.dumps, chain_of_proofs(400))).encode()
    done = await jiule("rng-report", "-", "--out", tmp_path / "r.html", given=given)
    assert "in 400 rounds" in done.out
    assert "need more rounds" in done.out
    assert (tmp_path / "r.html").read_text().count("<svg") == 2

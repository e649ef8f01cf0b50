import pytest

from jiule.office.reports.pairs import Pair
from jiule.office.reports.passing import report

PEOPLE, BOTS = ([f"{kind}_{number}" for number in range(4)] for kind in ("p", "bot"))


def pair(player_id, other_id, *, banked=True, drained=False):
    return Pair(2900, banked, player_id, other_id, 20, 1000, -500, "t", 1, drained, 0.9)


def drained(player_ids, banker_id):
    return [pair(one, banker_id, drained=True) for one in player_ids]


def mutual(one, other, **how):
    return [pair(one, other, **how), pair(other, one, **how)]


@pytest.mark.parametrize(
    "pairs",
    [
        drained(BOTS, "bot_x"),
        drained(PEOPLE, "bot_x"),
        drained(PEOPLE, "bot_x") + drained(["bot_x"], "bot_y") + drained(["bot_y"], "bot_x"),
        mutual("bot_x", "bot_y"),
        mutual("bot_x", "bot_y", banked=False),
        mutual("bot_x", "p_x"),
        [pair("bot_x", "p_x"), *drained(["p_x"], "bot_x")],
    ],
)
def test_a_bot_is_never_the_suspect(pairs):
    assert report(pairs).finding_count == 0


@pytest.mark.parametrize(
    ("pairs", "kind"),
    [
        (drained(PEOPLE, "p_x"), "one_banker"),
        (drained(BOTS, "p_x"), "one_banker"),
        (drained(PEOPLE, "bot_x") + drained(["bot_x"], "p_x"), "one_banker"),
        (mutual("p_x", "p_y"), "each_others_bank"),
        ([pair("p_x", "bot_x"), *drained(["bot_x"], "p_x")], "each_others_bank"),
        (mutual("p_x", "bot_x", banked=False), "opposite_doors"),
    ],
)
def test_a_person_is_found_even_behind_bots(pairs, kind):
    (finding,) = report(pairs).findings
    assert (finding.kind, len(finding.evidence)) == (kind, len(pairs))

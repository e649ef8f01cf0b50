from dataclasses import replace

import pytest

from jiule.rules.refusals import Refusal
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table import bank
from jiule.table import round as rounds
from jiule.table.orders import Orders, Window
from jiule.table.round import Step, Surroundings, Table, new_table, next_move

ROOM = RoomSettings(id="t").to_room()


def revealing(ends_at_ms=35_000):
    table = new_table("t", ROOM)
    round = replace(table.round, number=1, step=Step.REVEAL, closes_at_ms=20_000)
    return replace(table, round=replace(round, ends_at_ms=ends_at_ms))


@pytest.mark.parametrize(
    ("now_ms", "opens_at_ms"), [(35_000, 40_000), (36_900, 40_000), (900_000, 905_000)]
)
def test_deadlines_follow_the_last_one_unless_there_was_an_outage(now_ms, opens_at_ms):
    round = next_move(revealing(), Surroundings(now_ms, Orders(ROOM))).round
    assert (round.number, round.opens_at_ms) == (2, opens_at_ms)
    assert (round.closes_at_ms, round.ends_at_ms) == (opens_at_ms + 15_000, opens_at_ms + 30_000)


@pytest.mark.parametrize(("now_ms", "ends_at_ms"), [(25_000, 35_000), (90_000, 105_000)])
def test_a_reveal_that_was_held_up_gets_its_whole_time(now_ms, ends_at_ms):
    assert rounds.decided(revealing(), now_ms).round.ends_at_ms == ends_at_ms


def test_an_applicant_who_withdraws_while_being_seated_does_not_bank():
    asked = bank.ask_for_seating(bank.Bank(queue=("a", "b")))
    seated = bank.seated(bank.withdraw(asked, "a"), "a")
    assert bank.ask_for_seating(seated).seating.candidate_ids == ("b",)


def test_once_betting_is_due_a_banker_who_leaves_makes_way_for_the_house_and_no_applicant():
    round = replace(new_table("t", ROOM).round, number=1, step=Step.WAIT, opens_at_ms=5000)
    table = Table(id="t", round=round, bank=bank.Bank("a", leaving=True, queue=("a", "b")))
    assert next_move(table, Surroundings(4999, Orders(ROOM))).bank.seating.candidate_ids == (
        "a",
        "b",
    )
    asked = next_move(table, Surroundings(5000, Orders(ROOM)))
    assert asked.bank.seating.candidate_ids == ()
    opening = next_move(rounds.seated(asked, None), Surroundings(5000, Orders(ROOM)))
    assert (opening.round.step, opening.bank.player_ids) == (Step.OPEN, ("a", "b"))


@pytest.mark.parametrize(
    ("step", "changes", "room", "round", "refusal"),
    [
        (Step.REST, {"paused": True}, ROOM, 2, Refusal.TABLE_PAUSED),
        (Step.REST, {"paused": True}, ROOM, 99, Refusal.TABLE_PAUSED),
        (Step.REST, {}, None, 2, Refusal.TABLE_PAUSED),
        (Step.REST, {"retired": True}, ROOM, 1, Refusal.TABLE_RETIRED),
        (Step.REST, {"paused": True}, ROOM, 1, None),
        (Step.REST, {}, ROOM, 2, None),
        (Step.REVEAL, {"paused": True}, ROOM, 2, None),
    ],
)
def test_bets_wait_for_a_round_unless_the_table_has_stopped(step, changes, room, round, refusal):
    table = replace(revealing(), round=replace(revealing().round, step=step), **changes)
    assert rounds.why_it_never_opens(table, Surroundings(0, Orders(room)), round) is refusal


def test_no_round_begins_that_would_run_into_maintenance():
    table = revealing()
    now_ms = table.round.ends_at_ms
    for margin_ms, step in ((0, Step.COMMIT), (-1, Step.REST)):
        window = Window(1, "", now_ms + ROOM.round_ms + margin_ms, now_ms + 10**6)
        around = Surroundings(now_ms, Orders(ROOM, windows=(window,)))
        following = next_move(table, around)
        assert following.round.step is step
    resting = replace(following, bank=rounds.Bank())
    assert next_move(resting, around) == rounds.Sleep(window.ends_at_ms)

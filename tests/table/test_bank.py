"""Why players lose the bank or their place, and when a step down can be taken back."""

from dataclasses import replace

import pytest

from jiule.rules.refusals import Refusal
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table import bank
from jiule.table.bank import Bank, Reason
from jiule.v1.game_pb2 import DepartureReason

ROOM = RoomSettings(id="t", banker_rounds=2).to_room()
SITTING = Bank("a", queue=("b", "c", "d"))


def reasons(one):
    return {gone.player_id: gone.reason for gone in one.departures}


def stepped_down(one=SITTING):
    return bank.step_down(one, "a", allowed_now=True)


def test_every_reason_has_a_name_on_the_wire():
    assert [f"DEPARTURE_REASON_{one.name}" for one in Reason] == DepartureReason.keys()


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        (SITTING, Reason.TOO_FEW_COINS),
        (stepped_down(), Reason.ASKED),
        (bank.without(stepped_down(), ["a"], Reason.LEFT_TABLE), Reason.LEFT_TABLE),
        (bank.after_round(replace(SITTING, rounds_banked=1), ROOM, 0), Reason.ROUNDS_DONE),
        (replace(SITTING, leaving=True), Reason.UNSPECIFIED),
    ],
)
def test_a_seating_says_why_the_banker_and_each_applicant_was_passed_over(before, reason):
    after = bank.seated(bank.ask_for_seating(before), "d", elsewhere_ids=["c"])
    assert reasons(after) == {"a": reason, "b": Reason.TOO_FEW_COINS, "c": Reason.BANKING_ELSEWHERE}


def test_a_reason_is_kept_through_the_next_round_or_until_the_player_applies_again():
    first = bank.for_next_round(bank.withdraw(SITTING, "b"), ["c"])
    assert reasons(first) == {"b": Reason.ASKED, "c": Reason.AWAY}
    assert reasons(bank.for_next_round(first, [])) == {"c": Reason.AWAY}
    assert reasons(bank.apply(first, ROOM, "c", 10**9, False)) == {"b": Reason.ASKED}


def test_only_the_newest_reasons_are_kept():
    crowd = tuple(map(str, range(200)))
    assert list(reasons(bank.without(Bank(queue=crowd), crowd, Reason.AWAY))) == list(crowd[-20:])


def test_a_step_down_can_be_taken_back_until_the_seat_is_being_given_away():
    assert bank.keep(stepped_down(), "a") == bank.keep(SITTING, "a") == SITTING
    assert bank.keep(bank.apply(stepped_down(), ROOM, "a", 10**9, False), "a") == SITTING
    assert bank.keep(bank.ask_for_seating(stepped_down()), "a") is Refusal.NOT_BANKER
    assert bank.keep(stepped_down(), "b") is Refusal.NOT_BANKER


def test_stepping_down_and_taking_it_back_buys_no_extra_round_and_undoes_no_exit():
    done = bank.after_round(replace(stepped_down(), rounds_banked=1), ROOM, 0)
    ran_away = bank.without(SITTING, ["a"], Reason.LEFT_TABLE)
    for one in (done, stepped_down(done), stepped_down(ran_away)):
        assert bank.keep(one, "a") is Refusal.NOT_BANKER


def test_an_applicant_who_leaves_while_being_seated_cannot_keep_the_bank():
    asked = bank.ask_for_seating(Bank(queue=("a",)))
    seated = bank.seated(bank.without(asked, ["a"], Reason.LEFT_TABLE), "a")
    assert (seated.why_leaving, bank.keep(seated, "a")) == (Reason.LEFT_TABLE, Refusal.NOT_BANKER)

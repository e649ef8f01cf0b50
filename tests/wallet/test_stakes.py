import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiule.rules.areas import MAX_COINS, AreaResult
from jiule.rules.bets import Bet, Exit
from jiule.rules.refusals import MAX_REFUSALS, Refusal
from jiule.rules.room import Room
from jiule.wallet.settlement import forfeited_by, settle
from jiule.wallet.stakes import (
    LATER,
    Account,
    BettingRound,
    Judge,
    Participant,
    RoundState,
)


def betting(bettor_minimum=0, **changes):
    limits = {"minimum_bet": 10, "player_limit": 500, "area_limit": 400}
    room = Room(id="t", name="t", bettor_minimum=bettor_minimum, **limits)
    terms = {"room": room, "banker_id": "banker", "frozen": 1000, "closes_at_ms": 100}
    return BettingRound(**{**terms, **changes})


def bet(amount=10, player="p", area=1, number=0):
    return Bet(player, number.to_bytes(16), area, amount)


@pytest.mark.parametrize(
    ("move", "changes", "part", "refusal"),
    [
        (bet(10), {}, {}, None),
        (bet(9), {}, {}, Refusal.BELOW_MINIMUM_BET),
        (bet(), {"bettor_minimum": 10_000}, {}, None),
        (bet(), {"bettor_minimum": 10_001}, {}, Refusal.BELOW_BETTOR_MINIMUM),
        (bet(), {"bettor_minimum": 150}, {"account": Account(150, 140)}, None),
        (bet(0), {}, {}, Refusal.INVALID_AMOUNT),
        (bet(area=7), {}, {}, Refusal.UNKNOWN_AREA),
        (bet(100), {}, {"account": Account(150, 50)}, None),
        (bet(101), {}, {"account": Account(150, 50)}, Refusal.NOT_ENOUGH_COINS),
        (bet(100), {}, {"stakes": [0, 400, 0, 0, 0, 0]}, None),
        (bet(101), {}, {"stakes": [0, 400, 0, 0, 0, 0]}, Refusal.OVER_PLAYER_LIMIT),
        (bet(100), {"totals": [300, 0, 0, 0, 0, 0]}, {}, None),
        (bet(101), {"totals": [300, 0, 0, 0, 0, 0]}, {}, Refusal.OVER_AREA_LIMIT),
        (bet(100), {"totals": [0, 300, 300, 300, 0, 0]}, {}, None),
        (bet(101), {"totals": [0, 300, 300, 300, 0, 0]}, {}, Refusal.OVER_BANKER_COVER),
        (bet(11), {}, {"account": Account(MAX_COINS - 10)}, Refusal.OVER_BALANCE_LIMIT),
        (bet(), {"banker_id": "p"}, {}, Refusal.BANKER_CANNOT_BET),
        (bet(), {"banker_id": None}, {}, Refusal.NO_BANKER),
        (bet(), {"closes_at_ms": 99}, {}, Refusal.BETTING_CLOSED),
        (bet(), {}, {"ran_away": True}, Refusal.RAN_AWAY),
        (bet(), {}, {"refusals": MAX_REFUSALS}, Refusal.TOO_MANY_REFUSALS),
        (bet(101), {}, {"account": Account(150, 50), "awaits_payment": True}, LATER),
        (bet(100), {}, {"account": Account(150, 50), "awaits_payment": True}, None),
        (bet(), {"bettor_minimum": 10_001}, {"awaits_payment": True}, LATER),
        (bet(9), {}, {"awaits_payment": True}, Refusal.BELOW_MINIMUM_BET),
        (Exit("p", False), {"banker_id": "p", "state": RoundState.DECIDED}, {}, None),
        (Exit("p", False), {}, {}, None),
        (Exit("p", False), {}, {"stakes": [10, 0, 0, 0, 0, 0]}, Refusal.WOULD_RUN_AWAY),
        (Exit("p", False), {"banker_id": "p"}, {}, Refusal.WOULD_RUN_AWAY),
    ],
)
def test_each_limit_holds_at_its_edge(move, changes, part, refusal):
    part = Participant(**{"account": Account(10_000), **part})
    held = part.account.held
    assert Judge(betting(**changes), {"p": part}, {}, now_ms=99).judge(move) is refusal
    assert part.account.held - held == (0 if refusal else getattr(move, "amount", 0))


def test_no_move_overtakes_a_bet_that_waits_for_a_payment():
    parts = {name: Participant(Account(150, 50), awaits_payment=True) for name in "pq"}
    judge = Judge(betting(), parts, {}, now_ms=0)
    moves = bet(10), bet(100, number=1), bet(10, number=2), Exit("p", True), bet(10, "q")
    assert list(map(judge.judge, moves)) == [None, LATER, LATER, LATER, None]
    assert (len(judge.new_verdicts), judge.runner_ids) == (2, [])


@given(
    st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 6), st.integers(1, 300))),
    st.sets(st.sampled_from("abcd")),
    st.lists(st.sampled_from(AreaResult), min_size=6, max_size=6),
)
def test_settlement_agrees_with_paying_each_bet_by_hand(bets, runners, results):
    parts = {name: Participant(Account(400)) for name in "abcd"} | {
        "banker": Participant(Account(1000, 1000))
    }
    kept = betting()
    judge = Judge(kept, parts, {}, now_ms=0)
    taken = [one for n, one in enumerate(bets) if not judge.judge(bet(one[2], one[0], one[1], n))]
    for runner in runners:
        judge.judge(Exit(runner, True))
    purses = {"a": 400, "b": 400, "c": 400, "d": 400, "banker": 1000, "system": 0}
    for name, area, amount in taken:
        purses[name] -= amount
        payee = "system" if name in runners else name
        if results[area - 1] is AreaResult.LOSE:
            payee = "banker"
        elif results[area - 1] is AreaResult.WIN:
            purses["banker"] -= amount
            purses[payee] += amount
        purses[payee] += amount

    nets = settle(kept, parts, results)
    run_from = [sum(parts[name].stakes[area] for name in runners) for area in range(6)]
    assert forfeited_by(run_from, results) == -sum(nets.values())
    balances = {name: part.account.balance for name, part in parts.items()}
    assert {**balances, "system": -sum(nets.values())} == purses
    assert min(purses.values()) >= 0
    assert {part.account.held for part in parts.values()} == {0}

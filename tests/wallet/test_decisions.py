import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiule.rules.areas import MAX_COINS, AreaResult
from jiule.rules.bets import Bet, Exit
from jiule.rules.refusals import Refusal
from jiule.wallet.settlement import settle
from jiule.wallet.stakes import MAX_REFUSALS, Account, Book, Judge, Part, coins_to_freeze


def book(**changes):
    limits = {"frozen": 1000, "minimum_bet": 10, "player_limit": 500, "area_limit": 400}
    return Book(**{"banker_id": "banker", "closes_at_ms": 100, **limits, **changes})


def bet(amount=10, player="p", area=1, number=0):
    return Bet(player, number.to_bytes(16), area, amount)


@pytest.mark.parametrize(
    ("move", "changes", "part", "refusal"),
    [
        (bet(10), {}, {}, None),
        (bet(9), {}, {}, Refusal.BELOW_MINIMUM_BET),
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
        (Exit("p", False), {}, {}, None),
        (Exit("p", False), {}, {"stakes": [10, 0, 0, 0, 0, 0]}, Refusal.WOULD_RUN_AWAY),
        (Exit("p", False), {"banker_id": "p"}, {}, Refusal.WOULD_RUN_AWAY),
    ],
)
def test_each_limit_holds_at_its_edge(move, changes, part, refusal):
    part = Part(**{"account": Account(10_000), **part})
    held = part.account.held
    assert Judge(book(**changes), {"p": part}, {}, now_ms=99).judge(move) is refusal
    assert part.account.held - held == (0 if refusal else getattr(move, "amount", 0))


@pytest.mark.parametrize(
    ("account", "table_limit", "frozen"),
    [(Account(100), None, 100), (Account(100), 60, 60), (Account(100, 1), None, 0)],
)
def test_the_banker_freezes_all_or_the_table_limit(account, table_limit, frozen):
    assert coins_to_freeze(account, 100, table_limit) == frozen


@given(
    st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 6), st.integers(1, 300))),
    st.sets(st.sampled_from("abcd")),
    st.lists(st.sampled_from(AreaResult), min_size=6, max_size=6),
)
def test_settlement_agrees_with_paying_each_bet_by_hand(bets, runners, results):
    parts = {name: Part(Account(400)) for name in "abcd"} | {"banker": Part(Account(1000, 1000))}
    kept = book()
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

    settlement = settle(kept, parts, results)
    balances = {name: part.account.balance for name, part in parts.items()}
    assert {**balances, "system": settlement.forfeited} == purses
    assert min(purses.values()) >= 0
    assert {part.account.held for part in parts.values()} == {0}

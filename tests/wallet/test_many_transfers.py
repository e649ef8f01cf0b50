"""Transfers that are in flight together share batches, and leave room for play."""

import asyncio
import itertools
from collections import Counter

import pytest

from jiule.runtime.process.service import cancel
from jiule.wallet import quiet_times
from tests.harness.play import SHUN, fresh, verdict
from tests.harness.site import GRANT, OPERATORS, room


def transfer(site, player_id, key, amount, scope="all"):
    asked = {"playerId": player_id, "key": key, "amount": amount}
    return site.operate("POST", "/v1/transfers", asked, scope)


async def test_each_in_a_batch_is_judged_by_those_before_it(new_site):
    operators = [
        one | {"daily_ceiling": 1000} if one["name"] == "transfers" else one for one in OPERATORS
    ]
    site = await (await new_site(operators=operators)).launch()
    one, two, three = [(await site.player()).player_id for _ in range(3)]
    answers = await asyncio.gather(
        *(transfer(site, one, f"debit {n}", -GRANT // 4) for n in range(7)),
        *(transfer(site, two, "the same", 5) for _ in range(7)),
        *(transfer(site, three, f"credit {n}", 300, "transfers") for n in range(7)),
    )
    kinds = Counter(answer.get("code") or answer["repeated"] for _, answer in answers)
    assert kinds == {False: 4 + 1 + 3, True: 6, "not_enough_coins": 3, "over_daily_ceiling": 4}
    balances = dict(await site.sql("SELECT id, balance FROM jiule_wallet.accounts"))
    assert [balances[one], balances[two], balances[three]] == [0, GRANT + 5, GRANT + 900]
    assert await site.faults() == []


@pytest.mark.parametrize("target", ["bettor", "house"])
async def test_rounds_are_played_and_paid_under_a_stream_of_credits(new_site, target):
    async def credit():
        while True:
            status, answer = await transfer(site, account_id, f"k{next(keys)}", 1)
            assert status == 200, answer

    site = await (await new_site(rooms=[room(betting=4)])).launch()
    player, keys = await site.player("t"), itertools.count()
    await fresh(player)
    account_id = player.player_id if target == "bettor" else "house:t"
    credits = [asyncio.create_task(credit()) for _ in range(20)]
    await asyncio.sleep(0.5)
    async with asyncio.timeout(30):
        round = (await fresh(player)).round
        assert verdict(await player.bet("t", round, SHUN, 100)) == "ACCEPTED"
        await player.wait_for_result("t", round)
        await fresh(player)
    assert not any(one.done() for one in credits)
    await cancel(*credits)
    assert await site.faults() == []


async def test_only_an_account_that_is_written_over_and_over_waits_for_the_beat(monkeypatch):
    async def sleep(seconds):
        waits.append(round(seconds, 2))

    quiet, waits = quiet_times.QuietTimes(), []
    monkeypatch.setattr(quiet_times, "asyncio", type("", (), {"sleep": sleep}))
    monkeypatch.setattr(quiet_times, "time", type("", (), {"time": lambda: 1000.1}))
    for account_id in "a" * 10 + "b":
        await quiet.wait(account_id)
    assert waits == [0.15, 0.15]

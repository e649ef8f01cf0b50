"""Replicas are replaced one at a time, under play: up to today's code, and back again."""

import asyncio

import pytest

from jiule.runtime.settings.model import SERVICES
from jiule.v1 import game_pb2 as pb
from tests.harness.bookkeeper import Bookkeeper, stop_and_check
from tests.harness.command import jiule
from tests.harness.play import SHUN, coins, fresh, verdict
from tests.harness.site import GRANT, room
from tests.harness.till import locked
from tests.harness.waiting import until
from tests.upgrade.release import (
    TODAY,
    choose,
    released,
    released_bots,
    released_program,
    released_python,
)


@pytest.mark.parametrize("order", [SERVICES, SERVICES[::-1]], ids=" then ".join)
async def test_no_bet_is_lost_doubled_or_wrongly_refused(new_site, kafka, order):
    rooms = [room(name, 0.5, 2, 0.5, banker_rounds=2, table_limit=10**7) for name in "ab"]
    site = await new_site(kafka=kafka, replicas=dict.fromkeys(SERVICES, 2), rooms=rooms)
    choose(site.everyone, released_program())
    await site.launch()
    keepers = [Bookkeeper(await site.player(), "a", n, banks=n < 3, runs=0.03) for n in range(6)]
    tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]

    def settled_bets():
        return sum(len(one.accepted.keys() & one.results.keys()) for one in keepers)

    async with released_bots(released_python(), "b", site.urls):
        for program in (TODAY, released_program()):
            for replica in (one for name in order for one in site.replicas[name]):
                await replica.stop()
                replica.program = program
                await replica.launch()
                await until(lambda before=settled_bets(): settled_bets() > before)  # noqa: B008
        await stop_and_check(keepers, tasks)
    assert [one for keeper in keepers for one in keeper.doubtful_refusals] == []
    assert (await released("audit", environment=site.environment)).code == 0


async def test_the_steps_for_going_back_work_after_everything_new_was_used(
    new_site, kafka, tmp_path
):
    """These are the steps in docs/deploy.md."""
    new_keys = {"bettor_minimum": GRANT, "chips": [200, 500]}
    rooms = [room(betting=600, **new_keys), room("quick"), room("paused", betting=1)]
    site = await (await new_site(kafka=kafka, rooms=rooms)).launch()
    rich, poor = await site.player("t"), await site.player("paused")
    await rich.join("quick")
    archived = (await fresh(rich, "quick")).round
    await rich.bet("quick", archived, SHUN, 100)
    net = (await rich.wait_for_result("quick", archived)).net
    done = await jiule(
        "archive", "--to", tmp_path, "--older-than-days=0", environment=site.environment
    )
    assert done.code == 0
    for player, amount in ((rich, 100 - net), (poor, -1)):
        transfer = {"key": player.player_id, "playerId": player.player_id, "amount": amount or 1}
        await site.operate("POST", "/v1/transfers", transfer)
    await site.operate("POST", "/v1/tables/paused/pause")
    await poor.wait_for(lambda: poor.tables["paused"].paused)
    next_round = poor.tables["paused"].round + 1
    assert verdict(await poor.bet("paused", next_round, SHUN, 100)) == "TABLE_PAUSED"
    bet = "t", 1, SHUN, 100, b"0123456789abcdef"
    answers = [verdict(await player.bet(*bet)) for player in (rich, poor)]
    assert answers == ["ACCEPTED", "BELOW_BETTOR_MINIMUM"]

    await asyncio.gather(*(replica.stop() for replica in site.everyone))
    for key in new_keys:
        del site.settings["rooms"][0][key]
    choose(site.everyone, released_program())
    await site.launch()

    answers = [verdict(await player.bet(*bet)) for player in (rich, poor)]
    assert answers == ["ACCEPTED", "NOT_ENOUGH_COINS"]
    status, listed = await site.operate("GET", "/v1/tables/t/rounds/1/bets")
    assert (status, len(listed["bets"])) == (200, 2)
    assert verdict(await rich.bet("t", 1, SHUN, 100)) == "ACCEPTED"
    await site.operate("POST", "/v1/tables/paused/resume")
    await poor.wait_for_phase("paused", pb.PHASE_REVEAL, next_round - 1)
    assert (await released("audit", environment=site.environment)).code == 0


async def test_the_release_pays_nobody_twice_in_a_round_that_is_half_paid(new_site, kafka):
    """It waits, as docs/deploy.md says, and today's wallet then finishes it."""
    site = await (await new_site(kafka=kafka)).launch()
    slow, quick = await site.player("t"), await site.player("t")

    async def gateway_reaches_the_wallet():
        """The table may be the first to find a wallet that has come back."""
        return (await site.ask("GET", "/v1/me", token=slow.session.token))[0] == 200

    round = (await fresh(slow)).round
    await asyncio.gather(*(one.bet("t", round, SHUN, 100) for one in (slow, quick)))
    async with locked(site, slow.player_id):
        net = (await quick.wait_for_result("t", round)).net
        await site.wallet.kill()
    site.wallet.program = released_program()
    await site.wallet.launch()
    await until(lambda: site.wallet.metric("jiule_rpc_duration_seconds_count", code="INTERNAL"))
    await until(gateway_reaches_the_wallet)
    assert [await coins(one) for one in (quick, slow)] == [(GRANT + net, 0), (GRANT - 100, 100)]

    await site.wallet.stop()
    site.wallet.log.unlink()
    site.wallet.program = TODAY
    await site.wallet.launch()
    await slow.wait_for_result("t", round)
    await until(gateway_reaches_the_wallet)
    assert [await coins(one) for one in (quick, slow)] == [(GRANT + net, 0)] * 2

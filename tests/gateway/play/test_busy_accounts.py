"""What players see while somebody else holds one player's account."""

import asyncio

from jiule.v1 import game_pb2 as pb
from tests.harness.play import PAYS, SHUN, coins, fresh, verdict
from tests.harness.site import GRANT, room
from tests.harness.till import locked


async def test_only_its_owners_moves_wait_and_they_keep_their_order(new_site):
    site = await (await new_site(rooms=[room(betting=600)])).launch()
    slow, quick = await site.player("t"), await site.player("t")
    round = (await fresh(slow)).round
    async with locked(site, slow.player_id):
        waiting = asyncio.gather(slow.bet("t", round, SHUN, 100), slow.leave("t"))
        for _ in range(5):
            assert verdict(await quick.bet("t", round, SHUN, 100)) == "ACCEPTED"
        assert not waiting.done()
    assert list(map(verdict, await waiting)) == ["ACCEPTED", "WOULD_RUN_AWAY"]
    assert await site.gateway.metric("jiule_bets_total", outcome="retry") == 0


async def test_the_cards_and_the_others_results_do_not_wait_for_it(new_site):
    site = await (await new_site()).launch()
    slow, quick = await site.player("t"), await site.player("t")
    round = (await fresh(slow)).round
    await asyncio.gather(*(one.bet("t", round, SHUN, 100) for one in (slow, quick)))
    async with locked(site, slow.player_id):
        state = await slow.wait_for(lambda: slow.tables["t"].opening.seed and slow.tables["t"])
        assert (state.phase, state.HasField("deal")) == (pb.PHASE_BETTING, False)
        net = 100 * PAYS[state.early_deal.results[0]]
        assert (await quick.wait_for_result("t", round)).net == net
        assert [await coins(one) for one in (quick, slow)] == [(GRANT + net, 0), (GRANT - 100, 100)]
        leaving = asyncio.create_task(slow.leave("t"))
        revealed = asyncio.create_task(quick.wait_for_phase("t", pb.PHASE_REVEAL, round - 1))
    assert verdict(await leaving) == "ACCEPTED"
    assert (await slow.wait_for_result("t", round)).net == net
    paid = await revealed
    assert (paid.deal, paid.HasField("early_deal")) == (state.early_deal, False)

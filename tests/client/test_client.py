"""The Python client, across lost connections."""

import asyncio

import pytest

from jiule.client import Refused
from jiule.v1 import game_pb2 as pb
from tests.harness.play import verdict
from tests.harness.proxy import Proxy
from tests.harness.site import room


async def test_a_request_that_was_cut_off_is_sent_again_after_rejoining(new_site):
    site = await (await new_site()).launch()
    async with Proxy(site.gateway.port) as proxy:
        player = await site.player("t", [f"http://{proxy.address}"])
        proxy.cut()
        # Only a player who is at the table may apply.
        applying = asyncio.create_task(player.apply_to_bank("t"))
        proxy.reset(), proxy.mend()
        assert verdict(await applying) == "ACCEPTED"


async def test_whoever_waits_at_a_table_is_told_when_rejoining_it_is_refused(new_site):
    site = await (await new_site(rooms=[room(), room("gone")])).launch()
    player = await site.player("t")
    await player.join("gone")
    await site.gateway.stop(), await site.table.stop()
    site.settings["rooms"].pop()
    await site.launch("table", "gateway")
    with pytest.raises(Refused) as refused:
        await player.wait_for_phase("gone", pb.PHASE_BETTING, after_round=10**6)
    assert refused.value.refusal == pb.REFUSAL_UNKNOWN_TABLE
    await player.wait_for_phase("t", pb.PHASE_BETTING, after_round=player.tables["t"].round)

import asyncio

from jiule.table import app
from tests.harness.play import SHUN, fresh
from tests.harness.site import room
from tests.harness.waiting import until


def tables_with_tasks():
    owners = (
        task.get_stack(limit=1)[0].f_locals.get("self")
        for task in asyncio.all_tasks()
        if task.get_stack()
    )
    return {getattr(one, "table_id", getattr(one, "_table_id", None)) for one in owners}


async def test_nothing_is_left_of_a_closed_room_once_its_last_player_has_gone(
    new_site, monkeypatch
):
    async def is_forgotten():
        texts = [await one.metrics_text() for one in site.everyone]
        return "gone" not in tables_with_tasks() and not any('"gone"' in one for one in texts)

    monkeypatch.setattr(app, "_FORGET_SECONDS", 0.2)
    site = await (await new_site(rooms=[room(), room("gone")])).launch()
    player = await site.player("gone")
    round = (await fresh(player, "gone")).round
    await player.bet("gone", round, SHUN, 100)
    await site.operate("POST", "/v1/rooms/gone/close")
    await player.wait_for_result("gone", round)
    await player.wait_for(lambda: player.tables["gone"].paused)
    assert not await is_forgotten()
    await player.__aexit__()
    await until(is_forgotten)
    in_play = "SELECT id FROM jiule_table.tables WHERE owner_id IS NOT NULL OR NOT resting"
    assert [one["id"] for one in await site.sql(in_play)] == ["t"]

    await site.operate("POST", "/v1/rooms/gone", {"settings": {}})
    await until(
        lambda: site.sql(
            "SELECT FROM jiule_wallet.rounds WHERE table_id = 'gone' AND round > $1", round
        )
    )
    assert (await fresh(await site.player("gone"), "gone")).round > round

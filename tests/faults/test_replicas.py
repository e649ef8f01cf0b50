"""Replicas that come, go, die and stall. How fast they recover is measured by `make chaos`."""

import asyncio

import pytest

from jiule.client import Client
from jiule.v1 import game_pb2 as pb
from tests.harness.command import jiule
from tests.harness.crowd import playing
from tests.harness.play import SHUN, Socket, coins, fresh, verdict
from tests.harness.rpc import Caller
from tests.harness.site import GRANT, room
from tests.harness.waiting import until

QUICK = room(waiting=0.2, betting=1, reveal=0.2)


async def owner_of(site, tables=1):
    async def found():
        for replica in site.replicas["table"]:
            alive = replica.child.running and not getattr(replica, "paused", False)
            if alive and await replica.metric("jiule_owned_tables") == tables:
                return replica
        return None

    return await until(found)


async def test_a_round_goes_on_at_another_replica_however_its_owner_goes(new_site, kafka):
    site = await new_site(kafka=kafka, replicas={"table": 2}, rooms=[room(betting=600)])
    player = await (await site.launch()).player("t")
    first = await fresh(player)
    for number, how in enumerate(["stop", "kill", "pause"], 1):
        old, epoch = await owner_of(site), player.tables["t"].epoch
        old.paused = how == "pause"
        old.pause() if old.paused else await getattr(old, how)()
        assert verdict(await player.bet("t", first.round, SHUN, 100)) == "ACCEPTED"
        state = await player.wait_for(
            lambda n=number: player.tables["t"].bet_count == n and player.tables["t"]
        )
        assert (state.epoch > epoch, state.commitment) == (True, first.commitment)
        old.resume() if old.paused else await old.launch()
    await until(lambda: _owns_nothing(old))
    assert await coins(player) == (GRANT - 300, 300)


async def test_bets_and_exits_need_no_table_service_while_betting_is_open(new_site):
    site = await (await new_site(rooms=[room(betting=600)])).launch()
    player, other = await site.player("t"), await site.player("t")
    round = (await fresh(player)).round
    await site.table.stop()
    assert verdict(await player.bet("t", round, SHUN, 100)) == "ACCEPTED"
    assert [verdict(await one.leave("t")) for one in (player, other)] == [
        "WOULD_RUN_AWAY",
        "ACCEPTED",
    ]
    await site.table.launch()
    await player.wait_for(lambda: player.tables["t"].bet_count == 1)


async def _owns_nothing(replica):
    return await replica.metric("jiule_owned_tables") == 0


async def test_tables_rebalance_when_a_replica_comes(new_site):
    site = await new_site(replicas={"table": 2}, rooms=[{**QUICK, "tables": 4}])
    first, second = site.replicas["table"]
    await site.launch("wallet", "dealer", "gateway"), await first.launch()
    async with playing(site, "t.1"):
        await second.launch()

        async def even():
            return [await one.metric("jiule_owned_tables") for one in (first, second)] == [2, 2]

        await until(even)


async def test_a_replica_that_is_added_or_replaced_gets_calls(new_site):
    site = await new_site(replicas={"wallet": 2}, audited=False)
    first, second = site.replicas["wallet"]
    await first.launch()
    wallet = Caller(site, "gateway", "wallet")

    async def reaches(replica):
        await asyncio.gather(wallet.OpenAccount(player_id="p_a"), return_exceptions=True)
        return await replica.metric("jiule_rpc_duration_seconds_count", code="OK")

    await until(lambda: reaches(first))
    await second.launch()
    await until(lambda: reaches(second), 10)
    await first.stop(), await second.stop(), await first.launch()
    await until(lambda: reaches(first), 10)


async def test_a_second_wallet_on_one_port_stops_with_one_line(new_site, tmp_path):
    site = await (await new_site(audited=False)).launch("wallet")
    (tmp_path / "s.yaml").write_text("kafka: {servers: ['127.0.0.1:1']}")
    flags = "--listen", site.wallet.address, "--ops=127.0.0.1:0", "--config", tmp_path / "s.yaml"
    done = await jiule("serve", "wallet", *flags, "--log-level=error", environment=site.environment)
    line = f"jiule: cannot listen on {site.wallet.address}: the port is already in use\n"
    assert (done.code, done.err) == (2, line)


async def test_services_start_in_any_order_and_a_round_waits_for_its_dealer(new_site):
    site = await new_site(rooms=[QUICK])
    for name in ("gateway", "table", "wallet", "dealer"):
        await site.launch(name)
    async with playing(site) as bets_flow:
        watcher = await site.player("t")
        await site.dealer.stop()
        stuck = await watcher.wait_for(lambda: watcher.tables["t"].delayed and watcher.tables["t"])
        await site.dealer.launch()
        assert (await bets_flow()).round - stuck.round in (1, 2)


async def test_a_draining_gateway_sends_its_players_to_another(new_site):
    site = await (await new_site(replicas={"gateway": 2}, rooms=[QUICK])).launch()
    socket = await Socket.as_guest(site, "t")
    async with playing(site):
        closing = asyncio.create_task(socket.close_code())
        await site.gateway.stop()
        assert await closing == 1012


async def test_a_banker_who_returns_before_the_old_socket_closes_keeps_the_seat(new_site):
    rooms = [{**QUICK, "grace_seconds": 2, "banker_rounds": 100}]
    site = await (await new_site(replicas={"gateway": 2}, rooms=rooms)).launch()
    async with await Client.guest(site.urls[0]) as old:
        await old.join("t"), await old.apply_to_bank("t")
        await old.wait_for(lambda: old.tables["t"].banker.player_id == old.player_id)
        new = await site.stack.enter_async_context(Client(site.urls[1], old.session))
        round = (await new.join("t")).round
    state = await new.wait_for_phase("t", pb.PHASE_BETTING, round + 3)
    assert state.banker.player_id == new.player_id


@pytest.mark.parametrize("change", ["removed", "changed"])
async def test_a_round_ends_by_the_settings_that_it_began_with(new_site, change):
    site = await (await new_site(rooms=[room(betting=4), room("u")])).launch()
    player = await site.player("t")
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 100)
    await site.table.stop()
    site.settings["rooms"] = [
        room("u"),
        *[room(minimum_bet=500, ace_points=6)] * (change == "changed"),
    ]
    await site.table.launch()
    await player.wait_for_result("t", round)
    if change == "removed":
        await player.wait_for(lambda: player.tables["t"].paused)
    else:
        assert (await player.wait_for_phase("t", pb.PHASE_BETTING, round)).room.minimum_bet == 500
    assert (await player.get(f"/v1/tables/t/rounds/{round}/proof"))["acePoints"] == 1

"""All of a player's sockets hear of their stakes, on any gateway."""

import asyncio

from jiule.client import Client
from jiule.gateway.play import whereabouts
from jiule.gateway.play.whereabouts import Change, Whereabouts
from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import MemoryBus, Topic
from jiule.runtime.process.service import cancel
from jiule.v1.events_pb2 import PlayerEvent
from tests.harness.play import DAO, SHUN, Socket, fresh, json_bet
from tests.harness.site import GRANT, room
from tests.harness.till import locked
from tests.harness.waiting import until


async def another_device(site, player, url, table_id=None):
    device = await site.stack.enter_async_context(Client(url, player.session))
    await (device.join(table_id) if table_id else until(lambda: device._link.connections))
    return device


def shown(device):
    own = device.own_bets.get("t")
    return own and (list(own.stakes[:3]), own.ran_away, device.balance.available)


async def test_every_socket_hears_of_bets_and_of_running_away(new_site, kafka):
    site = await new_site(kafka=kafka, replicas={"gateway": 2}, rooms=[room(betting=600)])
    here, there = (await site.launch()).urls
    player = await site.player("t", here)
    others = [
        await another_device(site, player, url, at) for url in (here, there) for at in ("t", None)
    ]
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 100)
    await until(lambda: all(shown(one) == ([100, 0, 0], False, GRANT - 100) for one in others))
    await others[2].bet("t", round, DAO, 200)
    await until(lambda: shown(player) == ([100, 0, 200], False, GRANT - 300))
    await player.leave("t", force=True)
    await until(lambda: all(shown(one) == ([100, 0, 200], True, GRANT - 300) for one in others))


async def test_a_player_at_one_gateway_sends_no_bet_to_the_others(new_site):
    site, heard = await new_site(replicas={"gateway": 2}, rooms=[room(betting=600)]), []
    site.bus.subscribe(
        {Topic.PLAYERS: lambda data: heard.extend(PlayerEvent.FromString(data).changes)}
    )
    here, there = (await site.launch()).urls
    alone, twice = await site.player("t", here), await site.player("t", here)
    await another_device(site, alone, here, "t")
    await another_device(site, twice, there, "t")
    round = (await fresh(alone)).round

    async def both_bet():
        for player in (alone, twice):
            await player.bet("t", round, SHUN, 100)
        return heard

    await until(both_bet)
    assert {change.player_id for change in heard} == {twice.player_id}


async def test_a_bet_that_outlives_its_socket_reaches_the_next_one(new_site):
    site = await (await new_site(replicas={"gateway": 2}, rooms=[room(betting=600)])).launch()
    round = (await fresh(await site.player("t"))).round
    first = await Socket.as_guest(site, "t")
    async with locked(site, first.session["playerId"]):
        await first.ws.send_json({"id": 9, "bet": json_bet(round)})
        await first.ws.close()
        second = await Socket.open(site, first.session["token"], site.urls[1])
        await second.ask(join={"tableId": "t"})
    assert (await second.next("ownBets"))["stakes"][0] == "100"


async def test_both_gateways_look_again_once_each_knows_of_the_other():
    """Until the newcomer's gateway has had its answer, it passes on none of the player's bets."""
    bus, met, arrivals = MemoryBus(), [], set()
    old = Whereabouts(bus, {"p"}, print, lambda _: met.append(("old", bool(new.elsewhere))))
    new = Whereabouts(bus, arrivals, print, lambda _: None)
    tasks = [asyncio.create_task(one.announce_for_ever()) for one in (old, new)]
    await until(lambda: not old._arrived)
    arrivals.add("p"), new.arrived("p")
    await until(lambda: ("old", True) in met, 5)
    await cancel(*tasks)


class UnreliableBus(MemoryBus):
    is_away = False

    async def publish(self, events):
        if self.is_away:
            raise Unavailable("away")
        await super().publish(events)


async def test_gateways_find_each_other_after_an_outage_and_forget_who_has_gone(monkeypatch):
    for name, seconds in (("_RETRY", 0.01), ("_REMIND", 0.05), ("_FORGET", 0.5)):
        monkeypatch.setattr(whereabouts, f"{name}_SECONDS", seconds)
    bus, met, changes, there = UnreliableBus(), [], [], {"both", "b"}
    bus.is_away = True
    one = Whereabouts(bus, {"both", "a"}, changes.append, met.append)
    other = Whereabouts(bus, there, changes.append, met.append)
    works = [
        work for each in (one, other) for work in (each.announce_for_ever, each.remind_for_ever)
    ]
    tasks = [asyncio.create_task(work()) for work in works]
    await asyncio.sleep(0)
    bus.is_away = False
    await until(lambda: list(one.elsewhere) == list(other.elsewhere) == ["both"])
    one.pass_on(Change("both", "t", 7))
    await until(lambda: changes == [Change("both", "t", 7)])
    there.remove("both"), other.left("both")
    await until(lambda: not one.elsewhere)
    await cancel(*tasks)
    assert set(met) == {"both"}

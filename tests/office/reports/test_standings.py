"""The leaderboards, against the ledger."""

from datetime import timedelta, timezone

from jiule.office.reports import standings
from jiule.rules.days import day_of
from jiule.runtime.clock import now_ms
from jiule.wallet.store import leaderboards
from tests.harness.site import GRANT
from tests.harness.till import Till, own_database, stake


async def test_each_round_counts_once_for_its_room_and_its_day(new_site):
    till = await Till.at(await new_site(crowd={"leaderboards": False}))
    ids, tables = await till.players(12), ["r.1", "r.2"]
    # An offset that makes it noon, so that the test does not straddle a midnight.
    zone = timezone(timedelta(minutes=720 - now_ms() // 60_000 % 1440))

    async def play(table_id):
        await till.open(table_id)
        bets = [stake(one, 10 + number, 1 + number % 3) for number, one in enumerate(ids)]
        await till.play(*bets, table_id=table_id)
        await till.finish(table_id)

    async def board(room_id="r", days_later=0):
        with own_database(till.site) as database:
            async with database.transaction() as connection:
                await standings.count_new_rounds(
                    connection, standings.uncounted(), lambda at: day_of(at, zone), now_ms()
                )
                at_ms = now_ms() + days_later * 86_400_000
                found = await leaderboards.of_room(connection, room_id, at_ms, zone)
        return [[(one.player.player_id, one.net) for one in it] for it in (found.today, found.week)]

    ahead, played = [], 0
    while played < 3 or not ahead:
        await play(tables[played % 2])
        nets = [(one, sum(await till.coins(one)) - GRANT) for one in ids]
        ahead = sorted((one for one in nets if one[1] > 0), key=lambda one: (-one[1], one[0]))
        assert await board() == await board() == [ahead, ahead]
        played += 1
    assert await board("other") == await board(days_later=7) == [[], []]
    assert (await board(days_later=1))[0] == []

    await till.site.sql("UPDATE jiule_wallet.standings SET day = day - 1, day_net = 1e9")
    await play("r.1")
    assert all(net < 100 for _, net in (await board())[0])

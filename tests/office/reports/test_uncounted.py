from jiule.office.reports import tally, uncounted
from jiule.runtime.clock import now_ms
from tests.harness.till import Till, own_database, stake


async def test_a_large_tables_rounds_gather_and_a_small_ones_do_not(new_site, monkeypatch):
    async def play(table_id, bets):
        await till.open(table_id, seconds=60)
        await till.play(*(stake(player, 1) for _ in range(bets)), table_id=table_id)
        await till.finish(table_id)

    async def taken(later_ms=0):
        with own_database(till.site) as database:
            async with database.transaction() as connection:
                batch = await rounds.take(connection, lambda _: 1, now_ms() + later_ms)
        return len(batch.by_day.get(1, ())), batch.bets, batch.left_from_ms is not None

    monkeypatch.setattr(uncounted, "_LARGE_BETS", 2)
    till, rounds = await Till.at(await new_site()), tally.uncounted()
    (player,) = await till.players(1)
    assert await taken() == (0, 0, False)
    await play("large", 3), await play("small", 1)
    assert await taken() == (1, 1, True)
    for _ in range(4):
        assert await taken() == (0, 0, True)
        await play("large", 3)
    assert await taken() == (5, 15, False)
    await play("large", 3)
    assert [await taken(), await taken(later_ms=300_000)] == [(0, 0, True), (1, 3, False)]

    # A round that was open at one look is found at a later one, though none has opened since.
    await till.open("slow")
    assert [await taken(), await taken()] == [(0, 0, False)] * 2
    await till.finish("slow")
    assert await taken() == (1, 0, False)

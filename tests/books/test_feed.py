import pytest

from jiule.books import account_pages
from jiule.runtime.clock import now_ms
from jiule.wallet.store import packing
from tests.harness import books
from tests.harness.books import Reader, archive, balances, entries_of, get
from tests.harness.site import GRANT
from tests.harness.till import stake


async def play(till, players, rounds=1):
    for _ in range(rounds):
        await till.open(seconds=5), await till.play(*(stake(one, 7) for one in players))
        await till.finish()


async def credit(site, player, *keys):
    for key in keys:
        await site.operate("POST", "/v1/transfers", {"key": key, "playerId": player, "amount": 5})


async def test_archiving_keeps_a_readers_sums_right_at_every_cursor(till, tmp_path):
    site, players = till.site, await till.players(2)
    await play(till, players, 2), await archive(site, tmp_path), await play(till, players, 2)
    readers = []
    for count in range(len((await get(site, "ledger"))["lines"]) + 1):
        readers.append(reader := Reader(site))
        for _ in range(count):
            await reader.page(1)
    await archive(site, tmp_path, with_proofs=True)
    for reader in readers:
        assert (await reader.catch_up(2), reader.told) == (await balances(site), [])
    kinds = {line["entry"]["kind"] for line in readers[0].lines}
    assert kinds == {"carried_forward", "grant", "house"}


async def test_only_a_reader_who_is_a_month_behind_must_start_again(till, tmp_path, monkeypatch):
    site, players = till.site, await till.players(1)
    behind, level = Reader(site), Reader(site)
    await behind.catch_up(), await play(till, players), await level.catch_up()
    await credit(site, players[0], "later")
    monkeypatch.setattr(packing, "KEPT_DAYS", -1)
    await archive(site, tmp_path, with_proofs=True)
    for reader, told in ((behind, ["archived"]), (level, [])):
        assert (await reader.catch_up(), reader.told) == (await balances(site), told)


@pytest.mark.parametrize("afterwards", [0, 2, 3])
async def test_a_cursor_from_before_a_restore_is_told_where_to_resume(till, afterwards):
    site, (player,), reader = till.site, await till.players(1), Reader(till.site)
    await reader.catch_up()
    backup = await books.back_up(site)
    await credit(site, player, "lost-1", "lost-2"), await reader.catch_up()
    await books.restore(site, backup)
    await credit(site, player, *map(str, range(afterwards)))
    status, problem = await site.operate("GET", f"/v1/ledger?cursor={reader.cursor}")
    assert (status, problem["reason"], problem["resumePosition"]) == (409, "restored", "1")
    assert f"resume from the cursor {problem['resumeCursor']}" in problem["detail"]
    assert await reader.catch_up() == {player: GRANT + 5 * afterwards}


async def test_a_players_pages_add_up_or_say_that_archiving_came_between(till, tmp_path):
    site, (player,) = till.site, await till.players(1)
    for key in "abc":
        await play(till, [player]), await credit(site, player, key)
    for _ in range(2):
        await play(till, [player])
        first = await get(site, f"players/{player}/entries", limit=2)
        await archive(site, tmp_path)
        path = f"/v1/players/{player}/entries?before={first['next']}"
        assert (await site.operate("GET", path))[1]["reason"] == "archived"
        entries = await entries_of(site, player, 1)
        assert [one["kind"] for one in entries] == [*["operator"] * 3, "grant", "carried_forward"]
        assert sum(int(one["amount"]) for one in entries) == sum(await till.coins(player))
    results = await get(site, f"players/{player}/results")
    assert results["carriedForward"] == entries[-1]["amount"]


async def test_results_say_so_too_and_entries_do_however_long_the_reader_waits(
    till, tmp_path, monkeypatch
):
    monkeypatch.setattr(account_pages, "_READING_MS", -(10**9))
    site, (player,) = till.site, await till.players(1)
    await play(till, [player]), await archive(site, tmp_path), await play(till, [player], 3)
    paths = [f"players/{player}/{what}" for what in ("results", "entries")]
    pages = [await get(site, path, limit=2) for path in paths]
    await archive(site, tmp_path, with_proofs=True)
    for path, page in zip(paths, pages, strict=True):
        status, problem = await site.operate("GET", f"/v1/{path}?before={page['next']}")
        assert (status, problem["reason"]) == (409, "archived")
    assert int((await get(site, f"players/{player}/bets"))["archivedUntilMs"]) > 0


async def test_a_damaged_cursor_is_not_taken_for_a_restore(till):
    await till.players(1)
    cursor = (await get(till.site, "ledger"))["cursor"]
    for damaged in (cursor[:-1], cursor[:-9], "2" + cursor[1:]):
        status, problem = await till.site.operate("GET", f"/v1/ledger?cursor={damaged}")
        assert (status, problem["detail"]) == (409, "that cursor did not come from this list")


async def test_a_transfer_whose_answer_was_lost_keeps_its_reason(till):
    await credit(till.site, *await till.players(1), "k")
    await till.site.sql("UPDATE jiule_office.operator_actions SET outcome = ''")
    assert (await get(till.site, "ledger"))["lines"][-1]["reason"] == "a test"


@pytest.mark.parametrize("lost", ["a round", "the archive's run", "the last position"])
async def test_a_restore_is_not_hidden_by_a_month_of_archiving(till, tmp_path, monkeypatch, lost):
    site, players, reader = till.site, await till.players(1), Reader(till.site)
    await play(till, players), await credit(site, players[0], "kept"), await get(site, "ledger")
    backup, rounds, after_the_first = await books.back_up(site), dict(till.rounds), now_ms() + 1
    if lost == "the last position":
        await credit(site, players[0], "lost"), await reader.catch_up()
    else:
        await play(till, players), await archive(site, tmp_path)
        # Two sums and three transfers of two lines take the reader to where the backup ends.
        await reader.page(8 if lost == "the archive's run" else 1000)
    await books.restore(site, backup)
    till.rounds = rounds
    monkeypatch.setattr(packing, "KEPT_DAYS", -1)
    if lost == "the last position":
        await play(till, players), await credit(site, players[0], "newest")
        after_the_first = None
    await archive(site, tmp_path, True, after_the_first)
    assert await reader.catch_up() == await balances(site)
    assert reader.told

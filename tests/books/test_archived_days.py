"""Archiving changes no day's ledger. What can no longer be given is refused."""

from itertools import combinations_with_replacement
from urllib.parse import urlencode

import pytest

from jiule.books import packs
from jiule.office.store import statements
from jiule.rules.days import date_of, day_of, start_ms, zone_named
from jiule.runtime.clock import now_ms
from jiule.wallet.store import packing
from tests.harness.books import archive, export, get
from tests.harness.staff import do
from tests.harness.till import stake

ZONE = zone_named("Asia/Shanghai")


@pytest.fixture
async def played(till, monkeypatch):
    """Two tables on three days to come. `middle_ms` is between the second day's rounds."""
    monkeypatch.setattr(packing, "_LINES_IN_A_PACK", 5)
    monkeypatch.setattr(statements, "_PAGE", 4)
    monkeypatch.setattr(statements, "_ACCOUNTS_IN_A_PAGE", 3)
    till.ids, today = await till.players(3), day_of(now_ms(), ZONE)
    till.days = [str(date_of(today + one)) for one in (2, 3, 4)]
    for number, day in enumerate((2, 2, 3, 3, 3, 4)):
        for table_id in "tu":
            await till.open(table_id, (start_ms(today + day, ZONE) - now_ms()) / 1000 + 3600)
            bets = (stake(one, 10 * number + at + 1, at + 1) for at, one in enumerate(till.ids))
            await till.play(*bets, table_id=table_id)
        for table_id in "ut":
            await till.finish(table_id)
        await do(till.site, "transfers", key=f"k{number}", playerId=till.ids[0], amount=7)
        if number == 3:
            till.middle_ms = now_ms()
    return till


async def ledgers(till):
    ranges = [{"from": a, "to": b} for a, b in combinations_with_replacement(till.days, 2)]
    ranges += [{"to": till.days[0]}, {"from": "2020-01-01"}]
    return [
        await export(till.site, "ledger", **asked, **whose)
        for asked in ranges
        for whose in ({}, {"playerId": till.ids[0]})
    ]


async def test_every_range_of_days_is_exported_as_it_was_before(played, tmp_path):
    site, second = played.site, dict.fromkeys(("from", "to"), played.days[1])
    before = await ledgers(played)
    await archive(site, tmp_path, before_ms=played.middle_ms)
    assert await ledgers(played) == before
    await archive(site, tmp_path, with_proofs=True)
    assert await ledgers(played) == before

    house = await export(site, "ledger", playerId="house:t", **second)
    earlier = await export(site, "ledger", playerId="house:t", to=played.days[0])
    assert (house[-1]["kind"], len(house)) == ("opening", 4)
    assert int(house[-1]["amount"]) == sum(int(row["amount"]) for row in earlier)
    (totals,) = (one for one in await export(site, "totals", **second) if one["room_id"] == "t")
    assert sum(int(row["amount"]) for row in house[:-1]) == int(totals["house_net"])


@pytest.mark.parametrize("how", ["forgotten", "packed by 0.2.0"])
async def test_days_of_which_only_sums_are_kept_are_refused(played, tmp_path, monkeypatch, how):
    site, (first, second, third) = played.site, played.days
    last = await export(site, "ledger", **{"from": third})
    await archive(site, tmp_path, before_ms=played.middle_ms)
    if how == "forgotten":
        monkeypatch.setattr(packing, "KEPT_DAYS", 0)
        await archive(site, tmp_path, with_proofs=True, before_ms=1)
    else:
        await site.sql("UPDATE jiule_wallet.packs SET first_booked_at_ms = NULL")
    for asked in ({"from": second}, {"from": first, "to": third}, {"to": first}):
        status, problem = await site.operate("GET", f"/v1/exports/ledger.csv?{urlencode(asked)}")
        assert (status, problem["code"], problem["firstDay"]) == (409, "archived", third)
        assert third in problem["detail"]
    assert await export(site, "ledger", **{"from": third}) == last
    whole = await export(site, "ledger", **{"from": "2020-01-01"})
    assert "carried_forward" in {row["kind"] for row in whole}


async def test_the_first_archive_between_two_pages_is_noticed_however_late(played, tmp_path):
    site, path = played.site, f"players/{played.ids[1]}/entries"
    page = await get(site, path, limit=2)
    # This one ends on a transfer, which is never archived.
    other = await get(site, other_path := f"players/{played.ids[0]}/entries", limit=4)
    await archive(site, tmp_path)
    await site.sql(
        f"UPDATE jiule_wallet.packs SET run = run - {packs.RUNS_IN_A_MS} * 3600000::bigint"
    )
    assert other["entries"][-1]["kind"] == "operator"
    for asked in (
        f"{path}?before={page['next']}",
        f"{path}?before={page['entries'][-1]['transferId']}",
        f"{other_path}?before={other['next']}",
    ):
        status, problem = await site.operate("GET", f"/v1/{asked}")
        assert (status, problem["code"]) == (409, "archived")


async def test_the_overviews_last_hour_keeps_what_was_archived(till, tmp_path):
    (player,) = await till.players(1)
    for _ in range(3):
        await till.open(seconds=60), await till.play(stake(player, 10)), await till.finish()
    before = (await get(till.site, "health"))["books"]["minutes"]
    await archive(till.site, tmp_path, with_proofs=True)
    assert (await get(till.site, "health"))["books"]["minutes"] == before
    assert sum(int(one["staked"]) for one in before) == 30

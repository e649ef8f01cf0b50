"""The console at full size: Kafka, two gateways, a million players, a large round, 500 tables."""

import re

import pytest
from playwright.async_api import expect

from bench.rig import Rig
from jiule.load.plan import Plan
from jiule.load.run import run_load
from tests.harness.console import Console
from tests.harness.site import room
from tests.harness.staff import do

PLAYERS, BETTORS = 1_000_000, 10_000

OTHERS = f"""
SET synchronous_commit = off;
INSERT INTO jiule_gateway.players (id, name)
    SELECT 'p_1' || lpad(to_hex(n), 23, '0'), '玩家' || n
    FROM generate_series({BETTORS + 1}, {PLAYERS}) AS n;
INSERT INTO jiule_wallet.accounts
    SELECT id, 0, 0, 0 FROM jiule_gateway.players WHERE id LIKE 'p\\_1%';
UPDATE jiule_gateway.players SET name = '欧阳小明' WHERE id = 'p_{9876:024x}';
ANALYZE
"""


@pytest.fixture(scope="module")
async def site(postgres, kafka):
    rooms = [room(waiting=1, betting=15, reveal=1, name="百人场1")]
    options = {"replicas": {"gateway": 2, "office": 2, "audit": 1}, "rooms": rooms}
    async with Rig(postgres, kafka).site(BETTORS, **options) as site:
        await site.sql(OTHERS)
        await run_load(
            Plan(site.urls, "t", rounds=1, bets_each=3, rush=0, browsers=False), site.tokens
        )
        largest = "SELECT round, bet_count, banker_net FROM jiule_wallet.rounds ORDER BY 2 DESC"
        site.round, site.bets, site.net = (await site.sql(largest))[0]
        yield site


async def test_one_player_is_found_among_a_million_and_in_a_large_round(site, visit, look):
    assert site.bets > BETTORS
    console = await Console.open(visit, site, "/players?query=阳小", office=1)
    await console.link("欧阳小明").click()
    await expect(console.page.locator("h1")).to_have_text("欧阳小明")
    (bettor,) = await site.sql(
        "SELECT player_id FROM jiule_wallet.stakes JOIN jiule_wallet.rounds ON id = round_id "
        f"WHERE round = {site.round} ORDER BY 1 DESC LIMIT 1"
    )
    await console.go(f"/players/{bettor[0]}")
    await console.link(f"Hall 1, round {site.round}").click()
    await expect(console.page.locator(".mark.good")).to_have_text("checked")
    await expect(console.page.get_by_label("The whole round").locator(".sums")).to_have_text("Sum0")
    await expect(
        console.page.get_by_label("The whole round").get_by_role("row", name="The banker")
    ).to_contain_text(f"{abs(site.net):,}")
    results = console.page.get_by_label("Each player's result").locator(".ant-table-row")
    await expect(results).to_have_count(50)
    await console.button("Next page").click()
    await console.page.get_by_role("searchbox").fill(bettor[0])
    await expect(results).to_have_count(1)
    await look(console.page, "console-large-round")


async def test_an_export_of_a_million_shows_its_progress_on_any_screen(site, visit, look):
    console = await Console.open(visit, site, "/exports")
    async with console.page.expect_download(timeout=400_000) as download:
        await console.button("Export as CSV").last.dblclick()
        await console.says(re.compile(r"being made, [\d,]{5,} rows so far"))
        await console.link("Overview").click()
        await console.says("found the books right")
        await expect(console.page.locator(".download")).to_have_count(1)
        await look(console.page, "console-large-export")
    with (await (await download.value).path()).open("rb") as lines:
        assert sum(1 for _ in lines) == PLAYERS + 1


async def test_one_paused_table_of_500_comes_first(site, visit, look):
    """With the default clock. Much faster rounds would take more than two cores, and run late."""
    await do(site, "rooms/many", settings={"tables": 499, "name": "百人场2"})
    console = await Console.open(visit, site, office=1)
    await console.says("All tables are running normally (500)")
    await do(site, "tables/many.437/pause")
    await expect(console.page.get_by_text("Play is paused at 1 table")).to_be_visible(
        timeout=90_000
    )
    await expect(console.page.locator(".ant-table-row").first).to_contain_text("Hall 2 · 437Paused")
    await look(console.page, "console-large-overview")
    await console.page.get_by_role("searchbox").fill("2 · 499")
    await console.link("Hall 2 · 499").click()
    await expect(console.page.locator("h1")).to_have_text("Hall 2 · 499, live")

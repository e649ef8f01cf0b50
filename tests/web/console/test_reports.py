import random
import re

from playwright.async_api import expect

from jiule.rules.days import day_of, week_of, zone_named
from jiule.runtime.clock import now_ms
from tests.harness.books import get
from tests.harness.console import Console
from tests.harness.rings import World


async def test_a_weeks_play_is_charted_and_its_rings_are_listed(new_site, visit, look):
    site = await (await new_site(audited=False)).launch("wallet", "gateway", "office")
    last_monday = 7 * (week_of(day_of(now_ms(), zone_named("UTC+8"))) - 1) - 3
    world = World(random.Random(1), last_monday * 86_400_000 - 480 * 60_000)
    await world.made.store_and_count(site)

    console = await Console.open(visit, site, "/activity", locale="zh-CN")
    play = (await get(site, "reports/activity"))["play"]
    days = [one for one in play if (one["roomId"], one["who"]) == ("", "people")]
    staked = sum(int(one["staked"]) for one in days)
    await expect(console.page.locator(".sums")).to_contain_text(f"{staked:,}")
    await look(console.page, "console-activity")

    await console.go("/totals?zone=Asia/Shanghai")
    chart = console.page.locator(".chart").first
    await chart.hover(position={"x": 80, "y": 100})
    await expect(chart).to_contain_text(f"{int(days[0]['staked']):,}")
    await look(console.page, "console-tooltip")

    await console.go("/passing?weeks=3")
    findings = (await get(site, "reports/coin-passing", weeks=3))["findings"]
    headings = console.page.get_by_role("heading", level=2)
    await expect(headings).to_have_text([re.compile(r"^\d+\. [^A-Za-z]+$")] * len(findings))
    await look(console.page, "console-passing", audit=False)

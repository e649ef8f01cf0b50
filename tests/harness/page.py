"""Short words for driving the players' page."""

import json
from contextlib import suppress

from playwright.async_api import Error, expect

from jiule.client import Client
from tests.harness.site import room
from tests.harness.waiting import until

PLACES = ["shun", "tian", "dao", "bridge", "shun-corner", "dao-corner"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def betting_opens(page):
    """Waits for a betting phase to begin, and returns its round."""
    await page.wait_for_selector(".table[data-phase=waiting]", timeout=60_000)
    await page.wait_for_selector(".board.open")
    return int(await page.get_attribute(".table", "data-round"))


async def bet(page, area, shown):
    await page.get_by_test_id(area).click()
    await expect(page.get_by_test_id(area).locator(".mine.placed")).to_contain_text(shown)


async def wallet_of(site, page):
    _, me = await site.ask("GET", "/v1/me", token=(await session_of(page))["token"])
    return int(me["available"]), int(me["held"])


async def shows_its_balance(site, page):
    available, _ = await wallet_of(site, page)
    await expect(page.get_by_test_id("balance")).to_have_text(f"{available:,}")
    return available


async def table_site(new_site, betting=6, reveal=1.5, waiting=1, **settings):
    rooms = [room("hall-1", waiting, betting, reveal, **settings.pop("room", {}))]
    site = await (await new_site(rooms=rooms, **settings)).launch()
    site.table_url = f"{site.url}/#/table/hall-1"
    return site


async def add_bots(site, count):
    """They sit down, and do nothing."""
    for number in range(count):
        bot = await Client.guest(site.url, f"阿福{number}", bot=True)
        await (await site.stack.enter_async_context(bot)).join("hall-1")


async def apply_to_bank(page):
    """With the whole balance."""
    await page.locator(".actions button").last.click()
    await page.locator("dialog [type=submit]").press("Enter")


def stored_here(page, name, where="localStorage"):
    """Waits for what the page keeps for its own installation, through any reload."""
    here = "document.querySelector('meta[name=installation]')?.content + location.pathname"

    async def read():
        with suppress(Error):
            return await page.evaluate(f"JSON.parse({where}['jiule.{name}@' + {here}] ?? 'null')")

    return until(read)


def session_of(page):
    return stored_here(page, "session")


def signed_in_as(session):
    """For `before`: the same player on another device, as release 0.2.0 stored them."""
    script = f"localStorage['jiule.session'] ??= {json.dumps(json.dumps(session))}"
    return lambda page: page.add_init_script(script)


def told(page):
    """The table's ordinary messages."""
    return page.locator(".banners").get_by_role("status")


async def downloaded(page, name):
    async with page.expect_download() as download:
        await page.get_by_role("link", name=name).click()
    return await (await download.value).path()

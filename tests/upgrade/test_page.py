"""A phone that has the last release's page open during the upgrade."""

from playwright.async_api import expect

from tests.harness.page import bet, betting_opens, session_of, shows_its_balance
from tests.harness.site import GRANT, room
from tests.harness.waiting import until
from tests.upgrade.release import LAST, build_page
from tests.upgrade.sites import kill_all, site_on
from tests.web.conftest import browser, visit

__all__ = ["browser", "visit"]


async def test_the_page_comes_back_by_itself_as_todays_with_its_bet_paid(new_site, kafka, visit):
    build_page()
    site = await site_on(LAST, new_site, kafka, rooms=[room("hall-1", 2, 12, 1)])
    page = await visit(f"{site.url}/#/table/hall-1")
    await betting_opens(page)
    await page.get_by_role("radio", name="10,000", exact=True).check()
    await bet(page, "shun", "1万")

    await kill_all(site)
    await site.launch()
    # Only today's page has this.
    await expect(page.locator("meta[name=installation]")).to_be_attached(timeout=60_000)
    token = (await session_of(page))["token"]

    async def results():
        return (await site.ask("GET", "/v1/me/results", token=token))[1].get("results")

    (result,) = await until(results)
    assert int(result["stakes"][0]) == 10_000
    assert await shows_its_balance(site, page) == GRANT + int(result["net"])
    await betting_opens(page)
    await page.get_by_role("radio", name="10,000", exact=True).check()
    await bet(page, "dao", "1万")

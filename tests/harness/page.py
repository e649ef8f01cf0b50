"""Short words for driving the players' page."""

from playwright.async_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def betting_opens(page):
    """Waits for a betting phase to begin, and returns its round."""
    await page.wait_for_selector(".table[data-phase=waiting]", timeout=60_000)
    await page.wait_for_selector(".board.open")
    return int(await page.get_attribute(".table", "data-round"))


async def bet(page, area, shown):
    await page.get_by_test_id(area).click()
    await expect(page.get_by_test_id(area).locator(".mine.accepted")).to_contain_text(shown)


async def wallet_of(site, page):
    token = await page.evaluate("JSON.parse(localStorage['jiule.session']).token")
    _, me = await site.ask("GET", "/v1/me", token=token)
    return int(me["available"]), int(me["held"])


async def shows_its_balance(site, page):
    available, _ = await wallet_of(site, page)
    await expect(page.get_by_test_id("balance")).to_have_text(f"{available:,}")
    return available

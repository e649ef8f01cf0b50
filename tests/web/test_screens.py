"""The table on every size of screen, in both languages."""

import pytest
from playwright.async_api import expect

from tests.harness.page import PLACES, add_bots, betting_opens, table_site
from tests.harness.screens import MISFITS, SCREENS

CHIPS = [100, 500, 1000, 10_000, 100_000, 1_234_567]


async def misfits(page, *also_shown):
    found = {}
    for width, height in SCREENS:
        await page.set_viewport_size({"width": width, "height": height})
        found[width, height] = await page.evaluate(MISFITS, also_shown)
    return {screen: faults for screen, faults in found.items() if faults}


@pytest.mark.parametrize("locale", ["zh-CN", "en"])
async def test_betting_fits(new_site, visit, look, locale):
    site = await table_site(new_site, 600, room={"chips": CHIPS, "area_limit": 12_345_678})
    await add_bots(site, 9)
    page = await visit(site.table_url, locale, first_visit=True)
    await page.wait_for_selector(".board.open")
    await expect(page.locator(".seats li")).to_have_count(8)
    # The shortest screen has one row for the hint and the trend chart.
    assert (await misfits(page, ".guide")).keys() == {SCREENS[0]}
    await page.locator(".guide .link").click()
    assert await misfits(page, ".road", ".cover", ".limit") == {}
    for width, height in ((320, 568), (844, 390)):
        await page.set_viewport_size({"width": width, "height": height})
        await look(page, f"betting-{width}-{locale}")


async def test_a_result_on_all_six_areas_fits(new_site, visit, look):
    site = await table_site(new_site, betting=6, reveal=600, waiting=8)
    page = await visit(site.table_url, "en")
    await betting_opens(page)
    await page.get_by_role("radio", name="100,000", exact=True).check()
    for key in "123456":
        await page.keyboard.press(key)
    await expect(page.locator(".nets > span")).to_have_count(len(PLACES))
    await expect(page.locator(".piece:not(.gone)")).to_have_count(0)
    # The cards cannot be chosen, so a result is given the label that would make it longest.
    await page.evaluate(
        """document.querySelector(".sweep") ?? document.querySelector(".headline").append(
            Object.assign(document.createElement("small"),
                          {className: "sweep", innerText: "Banker takes all"}))"""
    )
    # The result slides in from below. Whether it still does by now depends on the cards, so it
    # is made to begin again.
    await page.evaluate(
        """async () => {
          const result = document.querySelector(".result");
          result.parentNode.append(result);
          await result.getAnimations()[0].ready;
        }"""
    )
    for language in ("中文", "English"):
        assert await misfits(page, "[data-testid=net]", ".why", ".hand .face") == {}
        await page.set_viewport_size({"width": 320, "height": 568})
        await look(page, f"result-before-{language}", audit=False)
        await page.locator(".round.menu").click()
        await page.get_by_role("button", name=language).click()
        await page.keyboard.press("Escape")

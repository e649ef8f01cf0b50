"""What an operator asks of the console, it can answer."""

import re

import pytest
from playwright.async_api import expect

from tests.harness.books import get
from tests.harness.play import SHUN, fresh, verdict
from tests.harness.site import room
from tests.harness.staff import do

WELL = "All tables are running normally"


@pytest.fixture(scope="module")
async def site(module_site):
    rooms = [room(name="百人场1"), room("u", betting=0.5, name="百人场2")]
    return await (await module_site(rooms=rooms)).launch()


async def test_the_overview_says_that_a_table_with_no_banker_takes_no_bets(enter, site, look):
    console = await enter()
    await console.says(WELL)
    await do(site, "rooms/u", settings={"house_banks": False})
    await console.says("No bets are taken at 1 table, because nobody is banking")
    await expect(console.page.get_by_text(WELL)).to_have_count(0)
    await look(console.page, "console-no-banker")
    lines = [(one["status"], one["takesBets"]) for one in (await get(site, "health"))["tables"]]
    assert lines == [("playing", True), ("no_banker", False)]
    assert (await get(site, "overview"))["tables"][1]["status"] == "no_banker"
    await do(site, "rooms/u/reset")
    await console.says(WELL)


async def test_a_tables_own_notice_is_found_from_the_overview_and_taken_down(enter, site, look):
    (
        await do(site, "rooms/t/notice", text="房间的"),
        await do(site, "tables/t/notice", text="本桌的"),
    )
    console = await enter()
    await console.link("See the notices").click()
    tables = console.main.get_by_role("region", name="Tables")
    await expect(tables.get_by_role("row").filter(has_text="Hall")).to_contain_text(["本桌的"])
    await expect(tables.get_by_text("Hall 2")).to_have_count(0)
    await look(console.page, "console-own-notices")
    await tables.get_by_role("link", name="Hall 1", exact=True).click()
    notices = console.main.get_by_role("status")
    await expect(notices).to_have_text(["Its room's notice房间的", "Its own notice本桌的"])
    await look(console.page, "console-notices-by-level", audit=False)
    await console.begin("Take the notice down", Reason="over")
    await console.press("Take it down")
    await expect(notices).to_have_text(["Its room's notice房间的"])
    await console.link("Its room's notice").click()
    await expect(console.page.locator("h1")).to_have_text("Hall 1")


async def test_a_guest_gets_their_account_back_by_a_password_link(enter, site, visit, look):
    guest = await site.player(name="游客甲")
    console = await enter(f"/players/{guest.player_id}")
    await console.button("More").click()
    await console.page.get_by_role("menuitem", name="Make a password link").click()
    await console.says("This is a guest")
    await console.fill(Reason="lost their phone")
    await look(console.page, "console-guests-link")
    await console.press("Make the link")
    page = await visit(site.url + await console.dialog.locator(".id").inner_text())
    await page.get_by_label("用户名").fill("youke")
    await page.get_by_label("新密码").fill("remembered")
    await page.get_by_role("button", name="保存并登录").click()
    await expect(page.get_by_role("button", name="保存并登录")).to_have_count(0)
    assert (await get(site, f"players/{guest.player_id}"))["profile"]["username"] == "youke"
    await do(site, f"players/{guest.player_id}/erase")
    for account_id in (guest.player_id, "house:t"):
        assert not (await get(site, f"players/{account_id}"))["takesPasswordLink"]


async def test_an_explanation_has_the_limit_the_lateness_and_the_time_of_leaving(enter, site, look):
    player = await site.player("t")
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 4_000_000), await player.bet("t", round, SHUN, 1_000_001)
    await player.leave("t", force=True), await player.join("t")
    await player.wait_for(lambda: player.tables["t"].round > round)
    assert verdict(await player.bet("t", round, SHUN, 100)) == "BETTING_CLOSED"
    console = await enter(f"/players/{player.player_id}")
    await console.button("Explain").click()
    for words in (
        "The limit was 5,000,000, and you had staked 4,000,000, which left 1,000,000",
        r"It was [\d.]+ s late",
        r"You left by force at \d\d:\d\d:\d\d, [\d.]+ s before betting closed",
    ):
        await expect(console.dialog).to_contain_text(re.compile(words))
    await look(console.page, "console-explanation-figures")

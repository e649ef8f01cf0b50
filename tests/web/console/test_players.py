import re
from datetime import datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.harness.books import archive
from tests.harness.console import Console
from tests.harness.play import BRIDGE, SHUN, TIAN, fresh
from tests.harness.site import GRANT, room
from tests.harness.staff import do, hire
from tests.harness.staff import look as ask
from tests.harness.waiting import until


@pytest.fixture(scope="module")
async def site(module_site):
    return await (await module_site(rooms=[room(name="百人场1")])).launch()


async def profile(site, player):
    return (await ask(site, f"players/{player.player_id}"))[1]["profile"]


async def test_support_answers_a_complaint_in_three_clicks(enter, site, look):
    player = await site.player("t", name="<b>王五</b>")
    round = (await fresh(player)).round
    for area, amount in ((SHUN, 5000), (BRIDGE, 300), (TIAN, 1)):
        await player.bet("t", round, area, amount)
    result = await player.wait_for_result("t", round)
    console = await enter(token=await hire(site, "mei", "support"), locale="zh-CN")
    await console.page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    await console.link("玩家").click()
    await expect(console.page.get_by_role("searchbox")).to_be_focused()
    await console.page.keyboard.insert_text("<b>王")
    await expect(console.page).to_have_url(re.compile("query="))
    await console.link("<b>王五</b>").click()
    about = console.page.get_by_role("searchbox", name="大约几点")
    await about.fill((datetime.now() - timedelta(hours=2)).strftime("%H:%M"))
    await console.says("没有记录")
    await about.fill((datetime.now() - timedelta(minutes=20)).strftime("%H点%M"))
    row = console.row(f"百人场1 第 {round} 局")
    await expect(row).to_contain_text("低于最小下注额")
    await look(console.page, "console-player")
    await row.get_by_role("button", name="说明").click()
    await console.press("复制给玩家")
    await look(console.page, "console-explanation")

    text = await console.page.evaluate("navigator.clipboard.readText()")
    assert re.search("天门 1：未被接受.*低于最小下注额.*当局最小下注额为 100", text)
    assert f"顺门 5,000：您{'赢' if result.net > 0 else '输'} 5,000（" in text
    assert f"本局合计 {result.net:+,}" in text
    assert f"从 {GRANT:,} 变为 {GRANT + result.net:,}" in text
    await console.page.go_back()
    await expect(console.page.get_by_role("searchbox")).to_have_value("<b>王")


async def test_an_open_form_stays_what_it_was_when_a_colleague_acts_first(enter, site):
    player = await site.player()
    address = f"players/{player.player_id}"
    console = await enter(f"/{address}")
    for own, theirs, shown in (("Suspend", "suspend", 1), ("Reinstate", "reinstate", 0)):
        await console.begin(own, Reason="mine")
        await do(site, f"{address}/{theirs}")
        await expect(console.page.locator(".heading .mark")).to_have_count(shown)
        await console.press(own)
        await expect(console.dialog).to_contain_text("has changed since you opened it")
        assert (await profile(site, player))["suspended"] == bool(shown)
        await console.press("Cancel")


async def test_a_players_screen_follows_the_books_or_says_that_it_cannot(enter, site, look):
    player = await site.player()
    console = await enter(f"/players/{player.player_id}")
    await do(site, "transfers", key="k", playerId=player.player_id, amount=777, reason="a gift")
    await expect(console.figure("Coins in all")).to_have_text(f"{GRANT + 777:,}")
    await expect(console.row("a gift")).to_contain_text(f"+777{GRANT + 777:,}")
    await console.page.context.set_offline(True)
    await console.says("This screen is out of date")
    await look(console.page, "console-stale")
    await console.page.context.set_offline(False)
    await expect(console.page.locator(".stale")).to_have_count(0)


async def test_erasing_needs_the_name_and_the_house_cannot_be_erased_or_suspended(enter, site):
    player = await site.player(name="赵六")
    console = await enter(f"/players/{player.player_id}")
    await console.begin("Add a note", Note="asked to leave")
    await console.press("Save")
    await expect(console.row("asked to leave")).to_be_visible()
    await console.button("More").click()
    await console.page.get_by_role("menuitem", name="Erase").click()
    await console.fill(Type="赵七", Reason="they asked")
    await console.press("Erase for good")
    await console.says("That is not the player's name")
    assert not (await profile(site, player))["erased"]
    await console.fill(Type="赵六")
    await console.press("Erase for good")
    await expect(console.row("they asked")).to_contain_text("all erased")
    assert (await profile(site, player))["erased"]

    await console.go("/players/house:t")
    await expect(console.page.locator(".heading")).to_contain_text("The house at Hall 1HOUSE")
    await console.button("More").click()
    await expect(console.main.get_by_role("menuitem").filter(has_text="Export")).to_have_count(2)
    await expect(console.main.get_by_text(re.compile("Erase|Suspend"))).to_have_count(0)


async def test_a_runners_round_sums_to_zero_and_a_false_card_fails_its_check(enter, site, look):
    runner, other = await site.player("t", name="逃兵"), await site.player("t", name="看客")
    round = (await fresh(runner)).round
    await runner.bet("t", round, SHUN, 5000), await other.bet("t", round, TIAN, 200)
    await runner.leave("t", force=True)
    await other.wait_for_result("t", round)
    await fresh(other)
    console = await enter(f"/rounds/t/{round}")
    await expect(console.page.locator(".card.face")).to_have_count(9)
    await expect(console.page.locator(".mark.good")).to_have_text("checked")
    await expect(console.page.get_by_label("The whole round").locator(".sums")).to_have_text("Sum0")
    await look(console.page, "console-round")
    await console.page.get_by_role("searchbox").fill("逃")
    await expect(console.row("看客")).to_have_count(0)
    await expect(console.row("逃兵")).to_contain_text(re.compile("Ran away.*-5,000"))

    async def swap(route):
        answer = await (await route.fetch()).json()
        first, second = answer["record"]["deal"]["hands"][:2]
        first["cards"], second["cards"] = second["cards"], first["cards"]
        await route.fulfill(json=answer)

    await console.page.route(f"**/rounds/{round}", swap)
    await console.page.reload()
    await expect(console.page.get_by_role("alert").filter(has_text="failed")).to_be_visible()
    await console.page.unroute_all(behavior="ignoreErrors")


async def test_archived_rounds_are_said_to_be_in_the_files(new_site, visit, tmp_path):
    site = await (await new_site(rooms=[room()])).launch()
    player = await site.player("t", name="王五")
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 5000)
    await player.wait_for_result("t", round)
    await until(lambda: site.sql(f"SELECT FROM jiule_table.rounds WHERE round > {round}"))
    await archive(site, tmp_path, with_proofs=True)

    console = await Console.open(visit, site, f"/players/{player.player_id}")
    await console.says(f"jiule search-archive DIR --player {player.player_id}")
    await console.says(re.compile("Carried forward from them: [-+]5,000"))
    await console.button("More").click()
    async with console.page.expect_download() as download:
        await console.page.get_by_role("menuitem", name="as Excel").click()
    name = (await download.value).suggested_filename
    assert re.fullmatch(f".*ledger.*{player.player_id}.*[.]xlsx", name)
    await console.go(f"/rounds/t/{round}")
    await console.says(f"--table t --round {round}")

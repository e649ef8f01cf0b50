import re

from playwright.async_api import expect

from tests.harness.books import archive
from tests.harness.crowd import playing
from tests.harness.page import button
from tests.harness.play import SHUN, fresh
from tests.harness.site import GRANT, OPERATOR_TOKENS, room
from tests.harness.waiting import until


async def test_an_operator_follows_a_players_coins_and_sees_a_stuck_table(new_site, visit, look):
    site = await (await new_site(rooms=[room(), room("hall-2", betting=1)])).launch()
    async with playing(site, "hall-2"):
        player = await site.player("t", name="<b>王五</b>")
        round = (await fresh(player)).round
        await player.bet("t", round, SHUN, 5000), await player.bet("t", round, SHUN, 1)
        await player.leave("t", force=True)
        url = f"http://{site.gateway.admin}/"
        page = await visit(url, "en", phone=False)
        await page.get_by_label("Operator's token").fill("wrong")
        await button(page, "Enter").click()
        await expect(page.locator(".failure")).to_have_text("That token was refused")
        page = await visit(f"{url}#token={OPERATOR_TOKENS['all']}", "en", phone=False)
        await expect(page.get_by_role("heading", level=1)).to_have_text("All tables are healthy")
        assert "token" not in page.url
        await player.wait_for_result("t", round)
    await look(page, "console-overview")

    await page.get_by_role("link", name="Players").click()
    await page.get_by_role("searchbox").fill("<b>王")
    await page.get_by_role("link", name="<b>王五</b>").click()
    await expect(page.locator("section", has_text="run away from")).to_contain_text("-5,000")
    await expect(page.locator("section", has_text="refusals")).to_contain_text("smallest bet")
    await page.get_by_text("Credit or debit").click()
    await page.get_by_label("Amount").fill("5000")
    await page.locator("details[open] [name=reason]").fill("goodwill")
    await page.locator("details[open] button").click()
    await expect(page.locator(".figure").first).to_contain_text(f"{GRANT:,}")
    await look(page, "console-player")
    async with page.expect_download() as download:
        await button(page, "Export ledger.csv").click()
    assert "<b>王五</b>" in (await (await download.value).path()).read_text()

    await page.get_by_role("link", name=f"t/{round}").first.click()
    await expect(page.locator(".card.face")).to_have_count(9)
    await look(page, "console-round")
    await page.get_by_role("link", name="Totals").click()
    await expect(page.get_by_role("table")).to_contain_text("hall-2")
    await button(page, "中文").click()
    await page.get_by_role("link", name="操作日志").click()
    await expect(page.get_by_role("table")).to_contain_text("goodwill")

    await site.wallet.stop()
    await page.get_by_role("link", name="总览").click()
    await expect(page.get_by_role("heading", level=1)).to_contain_text("卡住的牌桌")
    await look(page, "console-stuck")


async def test_archived_rounds_are_carried_forward_and_said_to_be_in_the_files(
    new_site, visit, look, tmp_path
):
    site = await (await new_site(rooms=[room()])).launch()
    player = await site.player("t", name="王五")
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 5000)
    await player.wait_for_result("t", round)
    await until(lambda: site.sql(f"SELECT FROM jiule_table.rounds WHERE round > {round}"))
    await archive(site, tmp_path, with_proofs=True)

    url = f"http://{site.gateway.admin}/"
    page = await visit(f"{url}#token={OPERATOR_TOKENS['all']}", "en", phone=False)
    await page.get_by_role("link", name="Players").click()
    await page.get_by_role("link", name="王五").click()
    await expect(page.get_by_text("jiule search-archive")).to_contain_text(player.player_id)
    # One in the ledger, and one among the results.
    await expect(page.get_by_role("row", name="Carried forward")).to_contain_text(["5,000"] * 2)
    await look(page, "console-archived-player")
    async with page.expect_download() as download:
        await button(page, "Export ledger.xlsx").click()
    name = (await download.value).suggested_filename
    assert re.fullmatch(f".*ledger.*{player.player_id}.*[.]xlsx", name)

    await page.goto(f"{url}#/rounds/t/{round}")
    await expect(page.get_by_text("jiule search-archive")).to_contain_text(f"--round {round}")
    await look(page, "console-archived-round")


async def test_a_credit_that_waits_for_approval_is_not_shown_as_made(new_site, visit, look):
    site = await (await new_site(staff={"approval_above": 100})).launch()
    player = await site.player()
    url = f"http://{site.gateway.admin}/"
    page = await visit(f"{url}#token={OPERATOR_TOKENS['all']}", "en", phone=False)
    await expect(page.get_by_role("heading", level=1)).to_be_visible()
    await page.goto(f"{url}#/players/{player.player_id}")
    await page.get_by_text("Credit or debit").click()
    await page.get_by_label("Amount").fill("5000")
    await page.locator("details[open] [name=reason]").fill("goodwill")
    await page.locator("details[open] button").click()
    await expect(page.get_by_role("alert")).to_contain_text("No coins have moved yet")
    await look(page, "console-waiting")

"""A player is always told where they stand with the bank, and why."""

import re

from playwright.async_api import expect

from jiule.v1.game_pb2 import PHASE_BETTING
from tests.harness.meddler import Meddler
from tests.harness.page import apply_to_bank, button, session_of, signed_in_as, table_site, told
from tests.harness.play import SHUN, fresh
from tests.harness.site import GRANT


async def seated(page):
    await apply_to_bank(page)
    await expect(told(page)).to_contain_text("你现在是庄家")


async def test_a_double_tap_applies_and_does_not_withdraw(new_site, visit):
    site = await table_site(new_site, betting=600)
    page, watcher = await visit(site.table_url), await site.player("hall-1")
    await page.wait_for_selector(".board.open")
    await button(page, "我要上庄").dblclick(delay=150)
    await button(page, "确认上庄").dblclick(delay=150)
    await expect(button(page, "取消排队 #1")).to_be_enabled()
    assert len(watcher.tables["hall-1"].queue) == 1
    await button(page, "取消排队 #1").dblclick(delay=150)
    await expect(button(page, "我要上庄")).to_be_enabled()
    assert len(watcher.tables["hall-1"].queue) == 0


async def test_each_change_of_place_comes_with_its_reason(new_site, visit):
    site = await table_site(new_site, betting=2.5, reveal=0.5, room={"banker_rounds": 2})
    banker, applicant = await visit(site.table_url), await visit(site.table_url, "en")
    await seated(banker)
    await apply_to_bank(applicant)
    await expect(button(applicant, "Withdraw #1")).to_be_visible()
    player_id = (await session_of(applicant))["playerId"]
    debit = {"key": "k", "playerId": player_id, "amount": 1 - GRANT}
    assert (await site.operate("POST", "/v1/transfers", debit))[0] == 200
    await expect(told(banker)).to_contain_text("你已下庄：已坐满 2 局")
    await expect(told(applicant)).to_contain_text("out of the queue to bank: you have under 100M")


async def test_a_banker_stood_down_by_their_own_limit_is_told_so(new_site, visit):
    site = await table_site(new_site, betting=1, reveal=0.3, waiting=0.3)
    page = await visit(site.table_url, "en")
    await apply_to_bank(page)
    await expect(told(page)).to_contain_text("you are now the banker")
    await site.ask("PUT", "/v1/me/limits", {"lossLimit": 5}, (await session_of(page))["token"])
    await expect(told(page)).to_contain_text("no longer the banker: your daily loss limit leaves")


async def test_results_missed_offline_or_with_the_tab_closed_are_added_up(new_site, visit, look):
    terms = {"grace_seconds": 600, "banker_rounds": 999}
    site = await table_site(new_site, betting=1.5, reveal=0.3, waiting=0.3, room=terms)
    network, bettor = await Meddler.before(site), await site.player("hall-1")
    page = await visit(network.table_url, "en")
    await apply_to_bank(page)
    await expect(told(page)).to_contain_text("you are now the banker")

    async def play_two_rounds():
        """Returns what the banker should be told, once the second has left the table."""
        earlier = len(bettor.results)
        while len(bettor.results) < earlier + 2:
            round = (await fresh(bettor, "hall-1")).round
            if not (await bettor.bet("hall-1", round, SHUN, 110_100 + round)).refusal:
                await bettor.wait_for_result("hall-1", round)
        await bettor.wait_for_phase("hall-1", PHASE_BETTING, round)
        net = -sum(one.net for one in list(bettor.results)[earlier:])
        return re.compile(f"results while you were away .* in all: [+]?{net:,}")

    network.is_cut = True
    missed = await play_two_rounds()
    network.is_cut = False
    await network.hang_up()
    await expect(told(page)).to_contain_text(missed)
    await look(page, "missed-results", audit=False)
    await page.reload()
    await expect(told(page)).to_contain_text(missed)
    await button(page, "Dismiss the results").click()

    tab = await page.context.new_page()
    await page.close()
    missed = await play_two_rounds()
    await tab.goto(network.table_url)
    await expect(told(tab)).to_contain_text(missed)


async def test_a_bankers_balance_is_their_coins_with_the_frozen_part_marked(new_site, visit, look):
    site = await table_site(new_site, betting=5, room={"table_limit": 150_000_000})
    page = await visit(site.table_url)
    await page.set_viewport_size({"width": 320, "height": 568})
    await seated(page)
    lobby = await visit(site.url, before=signed_in_as(await session_of(page)))
    for one in (page, lobby):
        await expect(one.locator(".frozen")).to_have_text("其中冻结 1.5亿")
        await expect(one.get_by_test_id("balance")).to_have_text(f"{GRANT:,}")
    await look(page, "banker-small-phone", audit=False)
    await button(page, "我要下庄").click()
    for one in (page, lobby):
        await expect(one.locator(".frozen")).to_have_count(0)
        await expect(one.get_by_test_id("balance")).to_have_text(f"{GRANT:,}")
    await expect(told(page)).to_contain_text("你已下庄：这是你自己申请的")


async def test_a_banker_can_take_back_leaving_and_is_warned_in_the_reveal(new_site, visit, look):
    site = await table_site(new_site, betting=5, reveal=4)
    page, watcher = await visit(site.table_url), await site.player("hall-1")
    await seated(page)
    await page.wait_for_selector(".table[data-phase=betting]")
    await button(page, "离开").click()
    await button(page, "本局结束后离开").click()
    await watcher.wait_for(lambda: watcher.tables["hall-1"].banker_leaving)
    await button(page, "取消离开").click()
    await watcher.wait_for(lambda: not watcher.tables["hall-1"].banker_leaving)

    await page.wait_for_selector(".table[data-phase=reveal]")
    await button(page, "离开").click()
    await expect(page.get_by_role("dialog")).to_contain_text("会失去庄家的位置")
    await look(page, "seat-warning-phone", audit=False)
    await button(page, "留下").click()
    before = watcher.tables["hall-1"]
    state = await watcher.wait_for_phase("hall-1", 2, before.round)
    assert state.banker.player_id == (await session_of(page))["playerId"]


async def test_an_applicant_chooses_what_to_risk_and_sees_what_is_against_them(
    new_site, visit, look
):
    site = await table_site(new_site, betting=5, reveal=600, waiting=15)
    page, bettor = await visit(site.table_url), await site.player("hall-1")
    await button(page, "我要上庄").click()
    for wrong in ("99999999", "200000001", "1.5e8", "1,50000000", "-100000000", "1.000000001亿"):
        await page.get_by_role("textbox").fill(wrong)
        await expect(button(page, "确认上庄")).to_be_disabled()
    for right in ("1.2亿", "12000万", "120M", "１２０，０００，０００"):
        await page.get_by_role("textbox").fill(right)
        await expect(page.get_by_role("dialog")).to_contain_text("你最多输掉 120,000,000。")
    await look(page, "banking-amount")
    await button(page, "确认上庄").click()
    await expect(told(page)).to_contain_text("你现在是庄家")
    await bettor.apply_to_bank("hall-1", 150_000_000)
    await page.locator(".crowd-button").click()
    await button(page, "排庄").click()
    await expect(page.get_by_role("dialog").locator(".queue b")).to_have_text("1.5亿")
    await page.keyboard.press("Escape")
    state = await bettor.wait_for_phase("hall-1", 2)
    await bettor.bet("hall-1", state.round, 1, 700)
    assert state.frozen == 120_000_000
    await expect(page.locator(".hint")).to_have_text("你是庄家 · 闲家共押 700带 1.2亿 · 累计 0")
    net = -(await bettor.wait_for_result("hall-1", state.round)).net
    await expect(page.locator(".nets b")).to_have_text(f"{net:+}")
    await expect(page.get_by_test_id("banker")).to_contain_text(f"{net:+}")

"""What the page says of a player's bets and coins is what the books say."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.harness.meddler import Meddler, cards_of
from tests.harness.page import (
    bet,
    betting_opens,
    button,
    session_of,
    shows_its_balance,
    signed_in_as,
    table_site,
    told,
    wallet_of,
)
from tests.harness.site import GRANT
from tests.harness.staff import do


async def pick(page, chip):
    await page.get_by_role("radio", name=f"{chip:,}", exact=True).check()


async def confirm_bets(page):
    await button(page, "菜单").click()
    await page.get_by_label("下注前先确认").check()
    await page.keyboard.press("Escape")


async def placed(site):
    rows = await site.sql("SELECT amount FROM jiule_wallet.bets WHERE place IS NOT NULL")
    return sorted(row["amount"] for row in rows)


async def test_a_bet_lost_on_the_way_shows_as_sending_and_then_as_failed(new_site, visit, look):
    site = await table_site(new_site, betting=5, reveal=3, room={"chips": [3000, 1_000_000]})
    network = await Meddler.before(site)
    page, watcher = await visit(network.table_url), await site.player("hall-1")
    round = await betting_opens(page)
    await bet(page, "shun", "3,000")
    network.is_cut = True
    await pick(page, 1_000_000)
    await page.get_by_test_id("shun").click()
    await expect(page.locator(".mine")).to_have_text(["发送中 100万", "我 3,000"])
    await expect(page.locator(".hint")).to_have_text("本局已下注 3,000发送中 1,000,000，尚未计入")
    await look(page, "sending-phone", audit=False)
    await watcher.wait_for_phase("hall-1", 3, round - 1)
    network.is_cut = False

    failure = page.locator(".failed-bets")
    await expect(failure).to_contain_text(f"顺门 1,000,000第 {round} 局：本局已停止下注")
    await look(page, "failed-phone", audit=False)
    await page.wait_for_selector(f".table[data-round='{round + 1}'] .board.open")
    await page.reload()
    await expect(failure).to_contain_text("1,000,000")
    await shows_its_balance(site, page)
    await button(page, "知道了").click()
    await expect(failure).to_have_count(0)
    assert await placed(site) == [3000]


async def test_a_result_whose_reveal_is_never_seen_is_said(new_site, visit):
    site = await table_site(new_site, betting=2)
    network = await Meddler.before(site)
    network.to_client.append(lambda frame: not cards_of(frame.table))
    page = await visit(network.table_url)
    round = await betting_opens(page)
    await bet(page, "shun", "100")
    await expect(told(page)).to_contain_text(re.compile(f"第 {round} 局结果：[-+]100"))


async def test_a_reload_finds_out_what_became_of_a_bet_that_was_being_sent(new_site, visit):
    site = await table_site(new_site, betting=600)
    network = await Meddler.before(site)
    page = await visit(network.table_url)
    await page.wait_for_selector(".board.open")
    network.to_server.append(lambda frame: not frame.HasField("bet"))
    await page.get_by_test_id("dao").click()
    await page.reload()
    await expect(page.locator(".mine")).to_have_text("发送中 100")
    network.to_server.clear()
    await expect(page.locator(".mine")).to_have_text("我 100")
    assert await placed(site) == [100]


async def test_a_second_tab_a_second_device_and_the_lobby_agree(new_site, visit, look):
    site = await table_site(new_site, betting=600, replicas={"gateway": 2})
    page = await visit(site.table_url)
    await page.wait_for_selector(".board.open")
    same_player = signed_in_as(await session_of(page))
    tab = await page.context.new_page()
    await tab.goto(site.table_url)
    device = await visit(f"{site.urls[1]}/#/table/hall-1", before=same_player)
    lobby = await visit(site.urls[1], before=same_player)
    await device.wait_for_selector(".board.open")
    await bet(page, "tian", "100")
    await bet(device, "tian", "200")
    for one in (page, tab, device):
        await expect(one.locator(".mine")).to_have_text("我 200")
    for one in (page, tab, device, lobby):
        assert await shows_its_balance(site, one) == GRANT - 200
    await button(page, "离开").click()
    await button(page, "仍要逃跑").click()
    for one in (tab, device):
        await expect(one.locator(".mine")).to_have_text("逃跑 200")
        await expect(one.locator(".hint")).to_contain_text("你已逃跑")
    for one in (page, lobby):
        await expect(one.locator(".purse")).to_contain_text("逃跑损失 200")
    await look(device, "ran-away-phone")
    await button(device, "离开").click()
    await expect(device.locator(".lobby")).to_be_visible()


async def test_repeat_places_the_stakes_once_and_outlives_a_reload(new_site, visit):
    site = await table_site(new_site, betting=4, reveal=1)
    page = await visit(site.table_url)
    await betting_opens(page)
    await bet(page, "shun", "100")
    await bet(page, "bridge", "100")
    await page.wait_for_selector(".table[data-phase=waiting]")
    await page.reload()
    await page.wait_for_selector(".board.open")
    assert await told(page).inner_text() == ""
    await button(page, "续押").dblclick()
    await expect(page.locator(".mine")).to_have_text(["我 100", "我 100"])
    await page.reload()
    await expect(page.locator(".mine")).to_have_count(2)
    await expect(button(page, "续押")).to_be_disabled()
    assert await placed(site) == [100] * 4


async def hold(page, key):
    for _ in range(16):
        await page.keyboard.down(key)
    await page.keyboard.up(key)


async def test_a_key_that_is_held_down_presses_once(new_site, visit):
    site = await table_site(new_site, betting=600)
    page = await visit(site.table_url, phone=False)
    await page.wait_for_selector(".board.open")
    await page.get_by_test_id("dao").focus()
    for key in ("Enter", "Space", "3"):
        await hold(page, key)
    await expect(page.locator(".mine")).to_have_text(["我 300"])
    await button(page, "我要上庄").focus()
    await hold(page, "Enter")
    await expect(button(page, "确认上庄")).to_be_visible()
    assert await placed(site) == [100] * 3


async def test_a_repeat_from_two_tabs_is_placed_once_and_a_refused_one_can_be_made_again(
    new_site, visit
):
    site = await table_site(new_site, betting=4, reveal=1)
    network = await Meddler.before(site)
    page = await visit(network.table_url)
    round = await betting_opens(page)
    await do(site, "rooms/hall-1", settings={"betting_seconds": 600})
    await bet(page, "shun", "100")
    await page.wait_for_selector(f".table[data-round='{round + 1}'] .board.open")
    session = await session_of(page)

    async def transfer(amount):
        order = {"key": f"{amount}", "playerId": session["playerId"], "amount": amount}
        assert (await site.operate("POST", "/v1/transfers", order))[0] == 200

    # The page does not hear that the coins have gone, so it is the wallet that refuses.
    coins, _ = await wallet_of(site, page)
    network.to_client.append(lambda frame: not frame.HasField("balance"))
    await transfer(-coins)
    await button(page, "续押").click()
    await expect(page.locator(".failed-bets")).to_contain_text("金币不足")
    network.to_client.clear()
    await transfer(coins)

    await expect(button(page, "续押")).to_be_enabled()
    await page.mouse.click(1, 1)  # So that the next is not half of a double tap.
    network.to_server.append(lambda frame: not frame.HasField("bet"))
    await button(page, "续押").click()
    await expect(page.locator(".mine.sending")).to_have_text("发送中 100")
    network.to_client.append(lambda frame: not frame.HasField("own_bets"))
    device = await page.context.new_page()
    await device.goto(network.table_url)
    await expect(button(device, "续押")).to_be_enabled()
    await button(device, "续押").click()
    await expect(device.locator(".mine.sending")).to_have_text("发送中 100")
    network.to_server.clear()
    await expect(device.locator(".mine")).to_have_text(["我 100"])
    await expect(told(device)).to_have_text("")
    await expect(page.locator(".mine.placed")).to_have_text("我 100")
    assert await placed(site) == [100, 100]


async def test_the_second_half_of_a_double_tap_does_nothing_else(new_site, visit):
    """Each of these buttons gives way to something that spends coins or changes the queue."""
    site = await table_site(new_site, betting=600)
    page, watcher = await visit(site.url), await site.player("hall-1")
    await page.locator(".room").dblclick(delay=400)
    await page.wait_for_selector(".board.open")
    await confirm_bets(page)
    await page.get_by_test_id("dao").dblclick()
    await button(page, "确认 200").dblclick(delay=100)
    await expect(page.locator(".mine")).to_have_text("我 200")
    await button(page, "菜单").click()
    await button(page, "关闭").dblclick(delay=100)
    bank = await button(page, "我要上庄").bounding_box()
    await button(page, "离开").dblclick(delay=100)
    await button(page, "留下").hover()  # Which waits until the dialog has stopped moving.
    stay = await button(page, "留下").bounding_box()
    await page.mouse.dblclick(bank["x"] + 20, max(bank["y"], stay["y"]) + 4, delay=100)
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await expect(button(page, "我要上庄")).to_be_enabled()
    await expect(page.locator(".mine")).to_have_text("我 200")
    assert (await placed(site), list(watcher.tables["hall-1"].queue)) == ([100, 100], [])


async def test_chips_that_were_not_confirmed_in_time_are_said_not_to_be_placed(new_site, visit):
    site = await table_site(new_site, betting=2)
    page = await visit(site.table_url)
    await confirm_bets(page)
    await betting_opens(page)
    await page.get_by_test_id("dao").click()
    await expect(told(page)).to_contain_text(re.compile("下注失败.*倒门 100.*没有在截止前确认"))
    assert await wallet_of(site, page) == (GRANT, 0)


async def test_the_run_away_warning_stops_threatening_once_the_round_is_over(new_site, visit):
    site = await table_site(new_site, betting=3)
    page = await visit(site.table_url)
    await betting_opens(page)
    await bet(page, "shun", "100")
    await button(page, "离开").click()
    await expect(page.get_by_role("dialog")).to_contain_text("全部 100 金币")
    await expect(page.get_by_role("dialog")).to_contain_text("现在离开不会有任何损失")
    await expect(button(page, "仍要逃跑")).to_have_count(0)
    await button(page, "离开牌桌").click()
    await expect(page.locator(".lobby")).to_be_visible()
    assert await site.sql("SELECT FROM jiule_wallet.stakes WHERE ran_away") == []


@pytest.mark.parametrize("by_link", [False, True])
async def test_each_press_of_the_browsers_back_button_warns(new_site, visit, by_link):
    site = await table_site(new_site, betting=600)
    page = await visit(site.table_url if by_link else site.url)
    if not by_link:
        await page.locator(".room").click()
    await page.wait_for_selector(".board.open")
    await page.keyboard.press("1")
    for _ in range(3):
        await page.go_back()
        await expect(page.get_by_role("dialog")).to_contain_text("现在离开就是逃跑")
        await button(page, "留下").click()
        await expect(page).to_have_url(site.table_url)
    await page.go_back()
    await button(page, "仍要逃跑").click()
    await expect(page).to_have_url(f"{site.url}/#/")


async def test_leaving_after_the_round_can_be_cancelled(new_site, visit):
    site = await table_site(new_site, betting=4)
    page = await visit(site.table_url)
    round = await betting_opens(page)
    await bet(page, "shun", "100")
    # With no table service the round cannot end, however long these taps take.
    await site.table.stop()
    await button(page, "离开").click()
    await button(page, "本局结束后离开").click()
    await button(page, "取消离开").click()
    await site.table.launch()
    await page.wait_for_selector(f".table[data-round='{round + 1}'] .board.open")


async def test_the_lobby_and_a_table_both_say_that_the_server_has_stopped(new_site, visit, look):
    site = await table_site(new_site, betting=2)
    lobby, page = await asyncio.gather(visit(site.url), visit(site.table_url))
    await expect(lobby.locator(".room")).to_have_count(1)
    await betting_opens(page)
    await site.gateway.stop()
    await expect(lobby.locator(".down")).to_contain_text("无法连接服务器")
    await expect(lobby.locator(".room")).to_have_count(0)
    await expect(page.get_by_test_id("phase")).to_have_text("已断开")
    await expect(page.locator(".hint")).to_contain_text("与服务器断开")
    await asyncio.gather(look(lobby, "stopped-lobby"), look(page, "stopped-table"))
    await site.gateway.launch()
    await expect(lobby.locator(".room")).to_have_count(1)
    await betting_opens(page)

    await site.table.stop()
    await expect(page.locator(".hint")).to_contain_text("服务器暂时故障")
    await expect(lobby.locator(".room")).to_contain_text("暂时故障")
    await button(page, "离开").click()
    await expect(page.locator(".lobby")).to_be_visible()
    await site.table.launch()

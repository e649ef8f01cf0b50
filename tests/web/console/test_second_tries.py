"""Second clicks, and second tries after an answer was lost."""

import re

import pytest
from playwright.async_api import expect

from tests.harness.console import lose
from tests.harness.hands import Hand
from tests.harness.play import coins
from tests.harness.site import GRANT
from tests.harness.staff import do, hire
from tests.harness.staff import look as ask

DOUBT, WENT_THROUGH = "may or may not have been done", "It had gone through"
BOTH_HANDS = pytest.mark.parametrize("is_finger", [False, True], ids=["mouse", "touch"])


@pytest.fixture(scope="module")
async def site(module_site):
    return await (await module_site()).launch()


@pytest.fixture
async def player(site):
    return await site.player(name="王五")


async def lose_and_press(console, what, button):
    await lose(console.page, "**/v1/**", what)
    await console.press(button)
    await expect(console.dialog).to_contain_text(DOUBT)


@pytest.mark.parametrize(("is_finger", "apart_ms"), [(False, 0), (True, 0), (True, 450)])
async def test_a_double_click_sends_only_one_of_two_lost_transfers(
    enter, site, is_finger, apart_ms
):
    players = [await site.player(name="王五") for _ in range(2)]
    console = await enter("/approvals", phone=is_finger)
    for player in players:
        await console.go(f"/players/{player.player_id}")
        await lose(console.page, "**/v1/transfers", "request")
        await console.credit("300")
        await console.press("Make the transfer")
        await expect(console.dialog).to_have_count(0)
    again = console.button("Send it again")
    await expect(again).to_have_count(2)
    await Hand(console, is_finger).press_twice(again.first, apart_ms)
    await console.says("It went through")
    await expect(again).to_be_enabled()
    assert [(await coins(one))[0] - GRANT for one in players] == [300, 0]


@BOTH_HANDS
async def test_a_double_click_on_a_choice_presses_nothing_beneath_it(enter, player, is_finger):
    console = await enter(f"/players/{player.player_id}", phone=is_finger)
    await console.begin("Suspend", Reason="cheating")
    lock = console.dialog.get_by_role("checkbox")
    await console.dialog.get_by_role("combobox").click()
    await expect(console.page.get_by_title("7 days")).to_be_visible()
    box = await console.dialog.get_by_text("Lock their coins").bounding_box()
    over = "at => document.elementFromPoint(at.x + at.width / 2, at.y + at.height / 2).textContent"
    choice = await console.page.evaluate(over, box)
    options = console.page.locator(".ant-select-dropdown")
    hand = Hand(console, is_finger)
    await hand.press_twice(options.get_by_title(choice, exact=True), at=box)
    await expect(options).to_be_hidden()
    await expect(lock).not_to_be_checked()


async def test_an_enter_that_is_held_down_counts_once(enter, player):
    console = await enter(f"/players/{player.player_id}")
    await console.button("Suspend").focus()
    await console.page.keyboard.down("Enter")
    await console.fill(Reason="cheating")
    for _ in range(5):
        await console.page.keyboard.down("Enter")
    await console.page.keyboard.up("Enter")
    await console.choose("For how long", "7 days")
    async with console.page.expect_request(lambda one: one.method == "POST") as request:
        await console.press("Suspend")
    assert (await request.value).post_data_json["until"] == "168h"


@BOTH_HANDS
async def test_the_lists_and_calendars_of_a_screen_take_a_press(enter, player, is_finger):
    console = await enter(f"/players/{player.player_id}", phone=is_finger)
    hand, page = Hand(console, is_finger), console.page
    days = page.locator(".ant-picker-dropdown:visible .ant-picker-cell-in-view:visible")
    await hand.press(page.get_by_role("textbox", name="Day"))
    await hand.press(days.nth(14))
    await expect(page).to_have_url(re.compile(r"day=\d+-\d+-15"))
    await console.go("/totals")
    await hand.choose(page.get_by_role("combobox", name="Time zone"), "UTC")
    await hand.press(page.get_by_placeholder("First day"))
    for day in (9, 19):
        await hand.press(days.nth(day))
    for part in ("zone=UTC", r"from=\d+-\d+-10", r"to=\d+-\d+-20"):
        await expect(page).to_have_url(re.compile(part))


async def test_a_colleagues_suspension_is_not_taken_for_a_try_that_never_arrived(
    enter, site, player, look
):
    console = await enter(f"/players/{player.player_id}")
    await console.begin("Suspend", Reason="mine")
    await lose_and_press(console, "request", "Suspend")
    await expect(console.dialog.get_by_role("textbox", name="Reason")).to_be_disabled()
    await look(console.page, "console-in-doubt")
    await do(site, f"players/{player.player_id}/suspend", token=await hire(site, "li", "all"))
    await console.press("Suspend")
    await expect(console.dialog).to_contain_text("has changed since you opened it")


async def test_a_reinstatement_that_never_arrived_leaves_a_newer_suspension(enter, site, player):
    path = f"players/{player.player_id}"
    await do(site, f"{path}/suspend", until="1h")
    console = await enter(f"/{path}")
    await console.begin("Reinstate", Reason="mine")
    await lose_and_press(console, "request", "Reinstate")
    await do(site, f"{path}/suspend", until="30d")
    await console.press("Reinstate")
    await expect(console.dialog).to_contain_text("has changed since you opened it")
    assert (await ask(site, path))[1]["profile"]["suspended"]


async def test_an_operator_who_is_added_again_after_a_reload_gets_the_first_token(
    enter, site, look
):
    console = await enter("/staff")
    await console.begin("Add an operator", Name="mei", Reason="joined")
    await lose_and_press(console, "reply", "Add")
    await console.page.reload()
    await console.begin("Add an operator", Name="mei", Reason="once more")
    await console.press("Add")
    await expect(console.dialog).to_contain_text(WENT_THROUGH)
    await look(console.page, "console-went-through")
    token = await console.dialog.locator(".id").inner_text()
    assert (await ask(site, "whoami", token))[1]["name"] == "mei"
    await console.press("Close")
    await console.begin("Add an operator", Name="mei", Reason="by mistake")
    await console.press("Add")
    await console.says("An operator has that name")


async def test_a_note_that_is_written_again_later_is_kept_once(enter, site, player):
    console = await enter(f"/players/{player.player_id}")
    await console.begin("Add a note", Note="来过电话")
    await lose_and_press(console, "reply", "Save")
    await console.press("Cancel")
    await site.sql("UPDATE jiule_office.notes SET created_at = now() - interval '10m'")
    await console.begin("Add a note", Note="来过电话")
    await console.press("Save")
    await console.says(WENT_THROUGH)
    assert len((await ask(site, f"players/{player.player_id}/notes"))[1]["notes"]) == 1


@pytest.mark.parametrize("reloads", [False, True])
async def test_one_who_loses_the_answer_to_rotating_their_own_token_is_not_locked_out(
    enter, site, reloads
):
    name = f"wu{reloads}"
    console = await enter("/staff", await hire(site, name, "all"))
    await console.row(name).get_by_role("button", name="Rotate").click()
    await console.fill(Reason="Yearly")
    await lose(console.page, "**/rotate-token", "reply")
    async with console.page.expect_event("requestfailed"):
        await console.press("Rotate")
    if reloads:
        await console.page.goto("about:blank")
        await console.page.goto(console.url)
    await expect(console.dialog).to_contain_text(WENT_THROUGH)
    token = await console.dialog.locator(".id").inner_text()
    assert (await ask(site, "whoami", token))[1]["name"] == name
    await console.press("Close")
    await console.link("Log").click()
    await console.says("rotated the token of")

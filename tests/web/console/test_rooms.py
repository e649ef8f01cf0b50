import pytest
from playwright.async_api import expect

from tests.harness.play import SHUN, fresh
from tests.harness.site import room
from tests.harness.staff import do, hire
from tests.harness.staff import look as ask
from tests.harness.waiting import until

WELL = "All tables are running normally"


@pytest.fixture
async def site(new_site):
    rooms = [room(name="百人场1"), room("u", betting=1, name="百人场2")]
    return await (await new_site(rooms=rooms, staff={"approval_above": 10**12})).launch()


async def rooms(site):
    return {one["id"]: one for one in (await ask(site, "rooms"))[1]["rooms"]}


async def test_the_overview_says_what_is_wrong_and_gives_the_houses_exact_result(enter, site, look):
    console = await enter()
    await console.says(WELL)
    player = await site.player("t")
    round = (await fresh(player)).round
    await player.bet("t", round, SHUN, 581_300)
    net = (await player.wait_for_result("t", round)).net
    await expect(console.figure("The house in the last hour")).to_have_text(f"{-net:+,}")
    await expect(console.figure("People online")).to_have_text("1")

    await do(site, "all/pause")
    await console.says("Play is paused at 2 tables")
    await expect(console.page.get_by_text(WELL)).to_have_count(0)
    await do(site, "transfers", key="k", playerId="house:u", takeAll=True)
    await do(site, "all/resume")
    await console.says("The house has too few coins to bank at 1 table")
    await expect(console.page.get_by_text("Play is paused")).to_have_count(0)
    await expect(console.page.get_by_text(WELL)).to_have_count(0)
    await site.wallet.stop()
    await console.says("The wallet is not answering")
    await console.says("Play is delayed")
    await look(console.page, "console-trouble")


async def test_a_pause_and_a_notice_never_undo_a_colleagues(enter, site):
    await do(site, "rooms/t/notice", text="今晚维护")
    console = await enter("/rooms/t")
    await console.begin("Pause", Reason="mine")
    await do(site, "rooms/t/pause")
    await expect(console.page.locator(".heading .mark")).to_have_text("Paused")
    await console.press("Pause")
    await console.says("has changed since you opened it")
    assert (await rooms(site))["t"]["paused"]
    await console.press("Cancel")

    await console.begin("Edit the notice", Reason="a typo")
    await expect(console.dialog.get_by_role("textbox", name="Notice")).to_have_value("今晚维护")
    await console.fill(Notice="今晚十点维护")
    await console.press("Save")
    await console.says("The notice is up")
    await console.begin("Edit the notice", Reason="again")
    await do(site, "rooms/t/notice", text="改期")
    await console.press("Save")
    await console.says("has changed since you opened it")
    assert (await rooms(site))["t"]["notice"] == "改期"


async def test_a_room_is_opened_edited_and_closed_after_a_preview(enter, site, look):
    console = await enter("/rooms")
    await console.begin("Open a room", The_room="t", Name="贵宾厅", Smallest="1千", Reason="demand")
    await console.press("Next")
    await console.says("A room has that id already")
    await console.fill(The_room="vip")
    await look(console.page, "console-room-form")
    await console.press("Next")
    await expect(console.dialog.get_by_role("row", name="Smallest bet")).to_contain_text("1,000")
    assert "vip" not in await rooms(site)
    await console.press("Open the room")
    await expect(console.page.locator("h1")).to_have_text("贵宾厅")
    assert (await rooms(site))["vip"]["overrides"] == {"name": "贵宾厅", "minimum_bet": 1000}

    await console.go("/rooms/t")
    await console.begin("Edit", Smallest="9亿", Reason="too cheap")
    await console.press("Next")
    await console.says("is below the smallest bet")
    await console.fill(Smallest="500", Betting="3.5", Chips="500 1,000 1万")
    await console.press("Next")
    changed = ["Smallest bet100500", "Chips", "Betting2.5 s3.5 s"]
    await expect(console.dialog.locator("tbody tr")).to_contain_text(changed)
    await look(console.page, "console-room-preview")
    await console.press("Make the change")
    await console.says("was 100")
    overrides = {"minimum_bet": 500, "betting_seconds": 3.5, "chips": [500, 1000, 10_000]}
    assert (await rooms(site))["t"]["overrides"] == overrides
    await console.begin("Go back to the settings file", Reason="no")
    await console.press("Next")
    await console.press("Make the change")
    await expect(console.page.get_by_text("was 100")).to_have_count(0)

    await console.begin("Close the room", Reason="quiet")
    await console.press("Close the room")
    await console.begin("Open it again", Reason="busy")
    await console.press("Next")
    await console.press("Make the change")
    await expect(console.page.locator(".heading .mark")).to_have_text("Open")

    await console.go("/actions?action=set-room")
    await expect(console.row("too cheap")).to_contain_text("all set Hall 1 (Smallest bet → 500; ")


async def test_maintenance_is_scheduled_seen_at_the_table_and_called_off(enter, site, look):
    console = await enter("/rooms/u", await hire(site, "li", "all"))
    await console.begin("Schedule maintenance", Minutes="90", Reason="upgrade")
    for typed, why in (("2099-12-31", "both a date and a time"), ("2020/1/1 3:00", "has passed")):
        await console.fill(It_begins=typed)
        await console.says(why)
    await console.fill(It_begins="")
    await console.press("Next")
    await console.says("Hall 2 rests for 1 hour 30 min from now")
    await console.press("Schedule it")
    await console.link("Hall 2").click()
    await expect(console.page.locator(".heading .mark")).to_have_text("In maintenance")
    await console.says("It rests for maintenance, and plays on at")
    await look(console.page, "console-table-in-maintenance", audit=False)
    await console.page.go_back()
    await console.begin("Call off", Reason="done")
    await console.press("Call it off")

    async def is_off():
        return not (await ask(site, "rooms"))[1]["maintenance"]

    await until(is_off)

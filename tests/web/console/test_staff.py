import pytest
from playwright.async_api import expect

from tests.harness.staff import hire
from tests.harness.staff import look as ask


@pytest.fixture(scope="module")
async def site(module_site):
    return await (await module_site()).launch()


async def statuses(site, *tokens):
    return [(await ask(site, "whoami", one))[0] for one in tokens]


async def test_a_leavers_tokens_stop_or_show_on_the_overview_until_rotated(site, enter, look):
    li = await hire(site, "li", "all")
    friend, kept = [await hire(site, name, "all", token=li) for name in ("friend", "kept")]
    shop = await hire(site, "shop", "transfers", token=li, ceiling=5, expires="30d")
    console = await enter("/staff")

    def row(name):
        return console.main.get_by_role("row").filter(
            has=console.page.get_by_role("link", name=name, exact=True)
        )

    await row("li").get_by_role("button", name="Remove").click()
    await console.dialog.get_by_text("kept", exact=True).click()
    await console.fill(Reason="Left")
    await look(console.page, "console-remove-operator")
    await console.press("Remove")
    await console.says("Removed, with friend")
    await console.press("Close")
    assert await statuses(site, li, friend, kept, shop) == [401, 401, 200, 200]

    await console.link("Overview").click()
    await console.says("a restore stopped them: kept, shop")
    await look(console.page, "console-tokens-to-rotate")
    await console.link("Rotate them").click()
    await expect(row("shop")).to_contain_text("Seen by li")
    await look(console.page, "console-exposed-tokens")
    await row("shop").get_by_role("button", name="Rotate").click()
    await console.dialog.get_by_text("Works for another hour").click()
    await console.choose("The token lasts", "90 days")
    await console.fill(Reason="li saw it")
    await look(console.page, "console-rotate-token")
    await console.press("Rotate")
    new = await console.dialog.locator(".id").inner_text()
    await console.press("Close")
    await expect(row("shop")).not_to_contain_text("Seen by")
    before, after = [int((await ask(site, "whoami", one))[1]["expiresAtMs"]) for one in (shop, new)]
    assert (after - before) // 86_400_000 == 60


async def test_one_who_rotates_their_own_token_sees_the_new_one_and_stays_in(site, enter):
    old = await hire(site, "wu", "all")
    console = await enter("/staff", old)
    await console.row("wu").get_by_role("button", name="Rotate").click()
    await console.fill(Reason="Yearly")
    await console.dialog.get_by_role("button", name="Rotate").dblclick()
    new = await console.dialog.locator(".id").inner_text()
    assert await statuses(site, old, new) == [401, 200]
    await console.page.reload()
    await console.link("Log").click()
    await console.says("rotated the token of")

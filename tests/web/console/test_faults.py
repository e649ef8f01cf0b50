import pytest
from playwright.async_api import expect

from tests.harness.tampering import move_coins_in_a_settlement
from tests.harness.till import Till, stake


@pytest.fixture(scope="module")
async def site(module_site):
    site = await module_site(audited=False, replicas={"audit": 1}, audit_seconds=0.3)
    return await site.launch("wallet", "dealer", "gateway", "office")


async def test_a_fault_is_on_the_overview_until_it_is_examined(site, enter, look):
    till = await Till.beside(site)
    (player,) = await till.players(1)
    await till.open(), await till.play(stake(player, 50)), await till.finish()
    await move_coins_in_a_settlement(site, player, 7)
    await site.faults()
    console = await enter()
    await console.says("faults that nobody has examined: 2")
    await console.link("See the faults").click()
    await console.begin("Record it as examined", Reason="corrected by transfer")
    await expect(console.dialog).to_contain_text(f"round t/1: {player} was paid")
    await look(console.page, "console-examine-fault")
    await console.press("Record it")
    await expect(console.row("corrected by transfer")).to_contain_text("Examined")
    await look(console.page, "console-faults")
    await site.launch("audit")
    await console.go("/")
    await console.says("nothing but faults that were examined")

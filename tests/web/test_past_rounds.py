"""Replays, the trend chart and the history are held to the proofs, through a proxy that lies."""

import asyncio
import json

from google.protobuf.json_format import MessageToDict
from playwright.async_api import expect

from jiule.table.public import _deal_of
from tests.harness.meddler import PAST_THE_DEADLINE_MS, Meddler, as_json
from tests.harness.page import button, signed_in_as, table_site
from tests.harness.play import SHUN, fresh, paused
from tests.harness.proofs import dealt_again


def in_listed(round, change):
    """Changes that round's record, in any list that has it."""
    return as_json(lambda page: [change(r) for r in page["rounds"] if int(r["round"]) == round])


def swap_cards(record):
    first, second = record["deal"]["hands"][:2]
    first["cards"], second["cards"] = second["cards"], first["cards"]


async def replay(page, round):
    await button(page, "Trend").click()
    await page.get_by_title(f"Round {round}", exact=True).click()


async def failed_checks(page):
    await button(page, "Check this round").click()
    await expect(page.locator(".checks .bad").first).to_be_visible()
    return " ".join(await page.locator(".checks .bad").all_inner_texts())


async def test_a_past_round_is_green_only_if_all_that_is_shown_is_proved(new_site, visit, look):
    site = await table_site(new_site, betting=2, reveal=0.5)
    bettor = await site.player("hall-1")
    round = (await fresh(bettor, "hall-1")).round
    assert not (await bettor.bet("hall-1", round, SHUN, 1000)).refusal
    # A page is sent the player's latest result as it sits down, so there must be a later one.
    await bettor.wait_for_result("hall-1", round)
    assert not (
        await bettor.bet("hall-1", (await fresh(bettor, "hall-1")).round, SHUN, 100)
    ).refusal
    await paused(site, bettor, "hall-1")
    _, proof = await site.ask("GET", f"/v1/tables/hall-1/rounds/{round}/proof")
    session = MessageToDict(bettor.session)

    async def through(**answers):
        network = await Meddler.before(site)
        network.answers = {f"/{ending}": change for ending, change in answers.items()}
        page = await visit(network.table_url, "en", before=signed_in_as(session))
        return page, page.get_by_role("dialog").get_by_role("alert"), network

    def other_net(page):
        for result in page["results"]:
            result["net"] = "-1100" if int(result["round"]) == round else result["net"]

    async def honest():
        page, _, _ = await through()
        await replay(page, round)
        await expect(page.locator(".verdict")).to_have_text(f"Round {round}: checked")
        await expect(page.locator(".reasons")).to_contain_text("You staked 1,000")
        await look(page, "replay-checked")
        await page.keyboard.press("Escape")
        await expect(page.locator(".road .unproved")).to_have_count(0)
        await page.get_by_test_id("balance").click()
        await expect(page.locator(".lines .verdict")).to_have_text(["checked"] * 2)
        await look(page, "history-checked")
        await expect(page.locator("[role=alert]")).to_have_count(0)

    async def net_in_a_replay():
        page, alarm, _ = await through(result=as_json(other_net))
        await replay(page, round)
        await expect(alarm).to_have_text(f"Round {round}: failed")
        assert "My result does not follow" in await failed_checks(page)

    async def net_in_the_history():
        page, alarm, _ = await through(results=as_json(other_net))
        await page.get_by_test_id("balance").click()
        await expect(alarm).to_have_text("failed")

    async def another_seed_and_key():
        forged = json.dumps(dealt_again(proof))

        def forge(status, body):
            lines = body.decode().splitlines()
            return status, "\n".join(forged if json.loads(one) == proof else one for one in lines)

        cards = in_listed(round, lambda one: one.update(deal=MessageToDict(_deal_of(forged))))
        page, alarm, _ = await through(proof=forge, proofs=forge, rounds=cards)
        await replay(page, round + 1)
        await expect(page.locator(".verdict")).to_have_text(f"Round {round + 1}: checked")
        await button(page, "Earlier").click()
        await expect(alarm).to_have_text(f"Round {round}: failed")
        found = await failed_checks(page)
        assert ("key is not the dealer's" in found, "chain breaks" in found) == (True, True), found
        await look(page, "forged-replay")

    async def other_cards_and_no_proof():
        def away(*_):
            return 503, b"{}"

        cards = in_listed(round, swap_cards)
        page, alarm, network = await through(proof=away, proofs=away, rounds=cards)
        await replay(page, round)
        await expect(page.get_by_role("dialog")).to_contain_text("These cards are unproved")
        await expect(page.locator(".road i:not(.unproved)")).to_have_count(0)
        await expect(alarm).to_contain_text("overdue", timeout=PAST_THE_DEADLINE_MS)
        await look(page, "replay-overdue")
        del network.answers["/proof"]
        await expect(alarm).to_have_text(f"Round {round}: failed")

    await asyncio.gather(
        honest(),
        net_in_a_replay(),
        net_in_the_history(),
        another_seed_and_key(),
        other_cards_and_no_proof(),
    )

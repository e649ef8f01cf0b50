"""The verifier that is one HTML file."""

import json

import pytest
from playwright.async_api import expect

from jiule.runtime.web.page import BUILT
from tests.harness.page import button, downloaded, table_site
from tests.harness.proofs import chain_of_proofs, dealt_again
from tests.harness.relay import Beacon

PROOFS = chain_of_proofs(3)
LINES = "".join(json.dumps(proof) + "\n" for proof in PROOFS)


async def offline(page):
    await page.context.set_offline(True)
    page.on("request", lambda request: request.url.startswith("file:") or pytest.fail(request.url))


async def give(page, *texts):
    if await button(page, "Clear").count():
        await button(page, "Clear").click()
    buffers = [text if isinstance(text, bytes) else text.encode() for text in texts]
    files = [
        {"name": f"{n}.json", "mimeType": "text/plain", "buffer": one}
        for n, one in enumerate(buffers)
    ]
    await page.locator("[type=file]").set_input_files(files)


@pytest.fixture
async def page(visit):
    return await visit((BUILT / "verifier/verify.html").as_uri(), "en", before=offline)


async def test_it_shows_the_cards_and_each_check_with_no_network(page, look):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "dropped.jsonl"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    await page.evaluate(drop, LINES)
    await expect(page.get_by_role("status")).to_contain_text("All 3 proofs hold")
    last = page.locator("article").last
    await expect(last.locator(".card.face")).to_have_count(9)
    await expect(last.locator(".checks .good")).to_have_count(6)
    await look(page, "verifier")
    await page.get_by_label("public keys").fill("ab" * 32)
    await expect(page.get_by_role("alert")).to_have_text("3 of 3 proofs failed")
    await page.get_by_label("public keys").fill(PROOFS[0]["dealerKey"].upper())
    await expect(page.get_by_role("alert")).to_have_count(0)


async def test_it_reads_proofs_as_people_save_them(page):
    pretty = [json.dumps(proof, indent=2).replace("\n", "\r\n") for proof in PROOFS[::-1]]
    for files in (
        [json.dumps(PROOFS, indent=1)],
        pretty,
        ["".join(pretty)],
        [b"".join(one.encode("utf-8-sig") for one in pretty)],
        [LINES.encode("utf-16")],
    ):
        await give(page, *files)
        await expect(page.get_by_role("status")).to_contain_text("All 3 proofs hold")


async def test_it_names_what_is_wrong(page, look):
    seen = {"witnessed": {"seals": [{"atMs": 1, "seal": "00" * 32}]}}
    for text, words in (
        ("", "line 1: it holds no proof"),
        (LINES[:-40], "line 3: it is not JSON"),
        (b"\xff\xd8\xff\xe0", "line 1: it is not JSON"),
        ("[1, null]", "missing or malformed"),
        (json.dumps({**PROOFS[0], "round": "1"}), "missing or malformed"),
        (json.dumps([PROOFS[0], chain_of_proofs(2)[1]]), "does not follow the round before"),
        (json.dumps(PROOFS[0] | seen), "is not the one seen to arrive"),
        (json.dumps({**PROOFS[1], "betCount": 5}), "does not match the totals"),
    ):
        await give(page, text)
        await expect(page.locator("main")).to_contain_text(words)
        await expect(page.get_by_role("alert")).to_be_visible()
    await look(page, "verifier-failed")
    await give(page, json.dumps(PROOFS[::2]))
    await expect(page.get_by_role("status")).to_contain_text("missing before round 3")


async def test_nothing_is_green_under_two_dealer_keys_until_both_are_trusted(page, look):
    proofs = [*PROOFS[:2], dealt_again(PROOFS[2])]
    await give(page, json.dumps(proofs))
    await expect(page.get_by_role("alert")).to_contain_text("2 different dealer keys")
    await expect(page.locator(".verdict.checked")).to_have_count(0)
    await look(page, "verifier-two-keys")
    await page.get_by_label("public keys").fill(proofs[0]["dealerKey"])
    await expect(page.get_by_role("alert")).to_have_text("1 of 3 proofs failed")
    await page.get_by_label("public keys").fill(" ".join(one["dealerKey"] for one in proofs))
    await expect(page.get_by_role("status")).to_contain_text("All 3 proofs hold")


async def test_it_checks_a_beacon_once_it_is_given_the_chain(page):
    beacon = Beacon()
    proof = json.dumps(chain_of_proofs(1, beacon))
    await give(page, proof)
    await expect(page.locator(".checks .bad")).to_contain_text("not a trusted one")
    await give(page, proof, json.dumps(beacon.settings()["chain"]))
    await expect(page.locator(".checks .good", has_text="The beacon is genuine")).to_be_visible()


async def test_the_table_offers_it_as_a_download(new_site, visit):
    page = await visit((await table_site(new_site)).table_url, "en")
    await button(page, "Fairness").click()
    saved = await downloaded(page, "Save the offline verifier")
    assert saved.read_bytes() == (BUILT / "verifier/verify.html").read_bytes()

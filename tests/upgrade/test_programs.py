"""A program that follows the last release's docs works with today's code."""

import asyncio
import base64
import json
import re
import runpy
import secrets
import sys
from pathlib import Path

import pytest
from aiohttp import web
from playwright.async_api import async_playwright, expect

from jiule.local.children import free_port
from tests.harness.command import run
from tests.harness.guide import follow_platform_guide, shows
from tests.harness.play import SHUN, fresh, results_of
from tests.harness.site import room
from tests.harness.staff import do
from tests.harness.tools import tool
from tests.upgrade import docs
from tests.upgrade.release import release_folder, released, released_python
from tests.upgrade.sites import running


@pytest.fixture(scope="module")
async def site(module_site, kafka):
    rooms = [room(name, chips=[100, 700], bettor_minimum=5) for name in ("hall-1", "bots")]
    return await (await module_site(kafka=kafka, rooms=rooms)).launch()


def example(name):
    return release_folder() / "examples" / name


def test_each_file_of_examples_has_a_test_here():
    assert {path.name for path in example("").glob("*.py")} == {"embed_site.py", "feed_consumer.py"}


async def test_the_platforms_worked_example_gives_the_answers_that_it_prints(new_site):
    assert await follow_platform_guide(new_site, docs.page("platform.md")) > 0


async def test_the_python_program_bets_and_prints_its_result(site):
    (program,) = (one for one in docs.blocks_in(docs.page("protocol.md")) if "asyncio.run" in one)
    before, after = program.split("http://127.0.0.1:8080")
    pythons = released_python(), [sys.executable]
    for done in await asyncio.gather(
        *(run(*one, "-c", before + site.url + after) for one in pythons)
    ):
        assert (done.code, done.out.strip() in ("-100", "0", "100")) == (0, True), done


async def test_the_json_exchange_goes_as_it_is_printed(site):
    (exchange,) = (one for one in docs.blocks_in(docs.page("protocol.md")) if one.startswith("→"))
    _, session = await site.ask("POST", "/v1/guests", {})
    watcher = await site.player("hall-1")
    round = (await fresh(watcher, "hall-1")).round
    for printed, real in {
        '"…"': f'"{session["token"]}"',
        '"round": "7"': f'"round": "{round}"',
        "<16 random bytes>": base64.b64encode(secrets.token_bytes(16)).decode(),
        ", …": "",
        "…": "",
    }.items():
        exchange = exchange.replace(printed, real)
    heard = []
    async with site.http.ws_connect(f"{site.url}/v1/play", protocols=["jiule.v1.json"]) as socket:
        for arrow, text in re.findall("([→←])([^→←]+)", exchange):
            frame = json.loads(text)
            if arrow == "→":
                await socket.send_str(text)
                continue
            if "settled" in frame:
                pays = await results_of(watcher, "hall-1", round)
                frame["settled"]["net"] = str(100 * pays[SHUN])
            while not shows(await socket.receive_json(timeout=30), frame):
                assert watcher.tables["hall-1"].round < round + 3, f"{frame} never came"
            heard += frame
    assert heard == ["table", "reply", "settled"]


async def test_the_feed_consumer_prints_rounds_results_and_transfers(site, kafka):
    player = await site.player("hall-1")
    await do(site, "transfers", key="k", playerId=player.player_id, amount=77)
    round = (await fresh(player, "hall-1")).round
    await player.bet("hall-1", round, SHUN, 100)
    net = (await player.wait_for_result("hall-1", round)).net
    due = [
        {"kind": "transfer", "player": player.player_id, "net": 77},
        {"kind": "result", "player": player.player_id, "net": net},
        {"kind": "round", "table": "hall-1", "round": round, "bets": 1},
    ]
    arguments = example("feed_consumer.py"), kafka.address, site.settings["kafka"]["topic_prefix"]
    for python in (released_python(), [sys.executable]):
        async with running(*python, *arguments) as consumer, asyncio.timeout(30):
            printed = []
            while not all(fact in printed for fact in due):
                printed.append(json.loads(await consumer.stdout.readline()))
        assert [printed.count(fact) for fact in due] == [1, 1, 1]


async def test_the_embedding_site_signs_its_user_in(new_site):
    embedding, port = runpy.run_path(example("embed_site.py")), free_port()
    site = await new_site(**embedding["settings_for"](f"http://127.0.0.1:{port}"))
    await (runner := web.AppRunner(embedding["make_site"](site.url))).setup()
    site.stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", port).start()
    await site.launch()
    await do(site, "transfers", key="k", subject="user-42", amount=777)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=tool("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = await browser.new_page()
        await page.goto(f"http://127.0.0.1:{port}")
        balance = page.frame_locator("iframe").get_by_test_id("balance")
        await expect(balance).to_have_text("777", timeout=30_000)


async def test_the_released_clients_bots_play_and_their_records_are_right(site):
    script = Path(__file__).with_name("released_bots.py")
    done = await run(*released_python(), script, release_folder(), "bots", site.url)
    assert done.code == 0, done.err


async def test_the_released_command_still_checks_and_verifies_a_table(site):
    assert "its proof holds" in (await released("check", "--url", site.url)).out
    _, dealer = await site.ask("GET", "/v1/dealer/keys")
    done = await released("verify", f"{site.url}/v1/tables/hall-1", "--key", dealer["keys"][0])
    assert (done.code, "proofs hold" in done.out) == (0, True), done

"""`jiule verify --follow`."""

import asyncio
import json
import signal
import sys

import pytest

from tests.harness.command import jiule
from tests.harness.meddler import Meddler, cards_of, drop_opening, swap_hands
from tests.harness.play import SHUN, fresh
from tests.harness.relay import Beacon, Relay
from tests.harness.site import room
from tests.harness.till import locked
from tests.harness.waiting import until

FAST = [room("hall-1", 0.2, 0.6, 0.3)]


@pytest.fixture(scope="module")
async def site(module_site):
    return await (await module_site(rooms=FAST, limits={"sign_ups_per_minute": 1000})).launch()


def follow(url, log, *flags):
    return jiule("verify", "--follow", f"{url}/v1/tables/hall-1", "--log", log, *flags)


def lines_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


async def test_it_logs_what_it_sees_and_goes_on_with_its_log(site, tmp_path):
    arguments = "verify", f"{site.url}/#/table/hall-1", "--follow", "--rounds", 3
    first = await jiule(*arguments, cwd=tmp_path)
    assert (first.code, first.out.count("holds: committed")) == (0, 3), first
    (log,) = tmp_path.iterdir()
    last = lines_of(log)[-1]
    (commitment,), (seal,) = last["witnessed"]["commitments"], last["witnessed"]["seals"]
    assert commitment["atMs"] < last["closesAtMs"] <= seal["atMs"]

    await (await site.player("hall-1")).wait_for_phase("hall-1", 1, last["round"] + 1)
    second = await jiule(*arguments, cwd=tmp_path)
    assert f"round {last['round'] + 1} holds, but was missed" in second.out, second
    again = await jiule("verify", log)
    assert f"all {len(lines_of(log))} proofs hold" in again.out
    assert (again.code, "missed" in again.out) == (0, True)

    lines = lines_of(log)
    lines[lines.index(last)]["witnessed"]["seals"][0]["seal"] = "00" * 32
    log.write_text("\n".join(map(json.dumps, lines)))
    changed = await jiule("verify", log)
    assert (changed.code, f"round {last['round']}: witnessed" in changed.out) == (1, True)


async def test_it_outlives_a_lost_connection_and_stops_at_a_signal(site, tmp_path):
    network, log, watcher = (
        await Meddler.before(site),
        tmp_path / "log",
        await site.player("hall-1"),
    )
    command = "-m", "jiule", "verify", "--follow", network.table_url, "--log", log
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdout=asyncio.subprocess.PIPE
    )
    try:
        await until(lambda: len(lines_of(log)) > 1)
        network.is_cut = True
        await network.hang_up()
        unseen = watcher.tables["hall-1"].round + 1
        await watcher.wait_for_phase("hall-1", 1, unseen + 1)
        network.is_cut = False
        await until(lambda: lines_of(log)[-1]["round"] > unseen + 2)
    finally:
        process.send_signal(signal.SIGINT)
        out = (await process.communicate())[0].decode()
    assert (process.returncode, f"round {unseen} holds, but was missed" in out) == (0, True), out
    rounds = [line["round"] for line in lines_of(log)]
    assert rounds == list(range(rounds[0], rounds[-1] + 1))


def rename(frame):
    for deal in cards_of(frame.table):
        deal.hands[0].name = "至尊"


def another_commitment(frame):
    if frame.table.phase == 1 and frame.table.commitment:
        frame.table.commitment = bytes(32)


def no_commitment(frame):
    if frame.table.commitment:
        frame.table.ClearField("commitment")


def renumber(frame):
    for hand in (hand for deal in cards_of(frame.table) for hand in deal.hands):
        hand.seat -= 1


def another_seed(status, body):
    return status, json.dumps(json.loads(body) | {"seed": "00" * 32}).encode()


@pytest.mark.parametrize(
    ("changes", "answer", "words"),
    [
        ([swap_hands], None, "cards: they do not follow"),
        ([swap_hands, drop_opening], None, "differs from what was shown, in hands"),
        ([swap_hands, drop_opening], lambda *_: (404, b""), "not published in time"),
        ([drop_opening], lambda *_: (200, b"<html>"), "not published in time"),
        ([drop_opening], lambda *_: (200, b"{}"), "format: format is missing"),
        ([], another_seed, "two different ones"),
        ([another_commitment], None, "2 different commitments"),
        ([no_commitment, drop_opening], None, "with no commitment"),
        ([renumber, drop_opening], None, "in hands"),
        ([rename], None, "another's name"),
    ],
)
async def test_it_exits_at_the_first_fault_and_its_log_shows_it(
    site, tmp_path, changes, answer, words
):
    network, log = await Meddler.before(site), tmp_path / "log"
    network.to_client += changes
    network.answers["/proof"] = answer or (lambda *real: real)
    for done in (await follow(network.url, log), await jiule("verify", log)):
        assert (done.code, words in done.out) == (1, True), done


async def test_a_round_that_does_not_follow_the_last_in_the_log_is_a_fault(
    site, new_site, tmp_path
):
    other = await (await new_site(rooms=FAST)).launch()
    assert (await follow(other.url, tmp_path / "log", "--rounds", 1)).code == 0
    last = lines_of(tmp_path / "log")[-1]["round"]
    await (await site.player("hall-1")).wait_for_phase("hall-1", 1, last)
    done = await follow(site.url, tmp_path / "log")
    assert (done.code, f"does not follow the seal of round {last}" in done.out) == (1, True), done


async def test_a_key_that_is_not_pinned_is_a_fault_that_does_not_spoil_the_log(site, tmp_path):
    done = await follow(site.url, tmp_path / "log", "--key", "ab" * 32)
    assert (done.code, "is not pinned" in done.out) == (1, True)
    assert (await follow(site.url, tmp_path / "log", "--rounds", 1)).code == 0
    assert (await jiule("verify", tmp_path / "log")).code == 0


async def test_it_times_a_seal_against_its_beacon_and_needs_no_account(new_site, tmp_path):
    beacon = Beacon()
    async with Relay(beacon) as relay:
        settings = {"beacon": beacon.settings(relay)}
        rooms, accounts = [room("hall-1", 0.2, 1, 0.5, beacon=True)], {"guests": False}
        site = await (await new_site(rooms=rooms, accounts=accounts, **settings)).launch()
        (config := tmp_path / "settings.json").write_text(json.dumps(settings))
        done = await follow(site.url, tmp_path / "log", "--rounds", 2, "--config", config)
    assert (done.code, "s before its beacon" in done.out, "over HTTP" in done.out) == (
        0,
        True,
        True,
    ), done


async def test_what_cannot_be_followed_is_named(site, tmp_path):
    (tmp_path / "notes").write_text("my notes")
    for arguments, words in (
        (["--follow", site.url], "a table's URL looks like"),
        (["--follow", f"{site.url}/v1/tables/nope"], "no such table"),
        (["--follow", f"{site.url}/v1/tables/hall-1", "--log", "notes"], "line 1 is not JSON"),
        (["--follow", f"{site.url}/v1/tables/hall-1", "--log", "no/log"], "no folder"),
        (["notes", "--log", "log"], "go with --follow"),
    ):
        done = await jiule("verify", *arguments, cwd=tmp_path)
        assert (done.code, words in done.err) == (2, True), done
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("notes", "my notes")]


async def test_a_table_that_is_retired_in_mid_payment_still_gives_its_proof(new_site, tmp_path):
    site = await (await new_site(rooms=[room("hall-1", 0.2, 3, 0.3)])).launch()
    player, log = await site.player("hall-1"), tmp_path / "log"
    following = asyncio.create_task(follow(site.url, log))
    await until(lambda: player.tables["hall-1"].player_count == 2)
    round = (await fresh(player, "hall-1")).round
    await player.bet("hall-1", round, SHUN, 100)
    async with locked(site, player.player_id):
        await player.wait_for(lambda: player.tables["hall-1"].HasField("early_deal"))
        await site.table.stop()
    assert (await jiule("retire", "hall-1", environment=site.environment)).code == 0
    await site.table.launch()
    done = await following
    assert (done.code, f"round {round} holds" in done.out, "is retired" in done.out) == (
        0,
        True,
        True,
    ), done
    record = (await player.get("/v1/tables/hall-1/rounds"))["rounds"][0]
    assert int(record["bankerNet"]) == -(await player.wait_for_result("hall-1", round)).net

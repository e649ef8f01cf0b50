import gzip
import json
from collections import Counter

import pytest

from jiule.archive.search import Query, rounds_in
from tests.harness.command import jiule
from tests.harness.till import read_feed, stake


async def test_archived_rounds_leave_files_and_a_whole_audit(till, tmp_path):
    players = await till.players(3)
    for _ in range(3):
        await till.open()
        await till.play(*(stake(one, 5) for one in players))
        await till.finish()
    await till.open()
    await till.play(stake(players[0], 5))
    before = [await till.coins(one) for one in players]
    arguments = "archive", "--to", tmp_path, "--older-than-days", 0
    assert "archived 3 rounds" in (await jiule(*arguments, environment=till.site.environment)).out
    (file,) = tmp_path.glob("*.gz")
    assert file.stat().st_mode & 0o777 == 0o600
    kinds = [
        next(iter(json.loads(line))) for line in gzip.decompress(file.read_bytes()).splitlines()
    ]
    assert (kinds.count("bet"), kinds.count("entry")) == (9, 12)
    assert len(await till.site.sql("SELECT FROM jiule_wallet.bets")) == 1
    assert [await till.coins(one) for one in players] == before
    sums = Counter()
    for line in (await read_feed(till.site)).lines:
        sums[line.account_id] += line.entry.amount
    assert [sums[one] for one in players] == list(map(sum, before))
    await till.finish()


def archive(till, folder):
    flags = "--to", folder, "--older-than-days=0"
    return jiule("archive", *flags, environment=till.site.environment)


async def test_a_bet_of_an_archived_round_is_still_known(till, tmp_path):
    player, other = await till.players(2)
    await till.open()
    taken, refused = stake(player, 60), stake(player, 60)
    await till.play(taken, refused), await till.finish()
    before = await till.coins(player)
    assert (await archive(till, tmp_path)).code == 0
    bet_id = taken.bet_id
    lookalikes = [stake(*one, bet_id) for one in ((player, 61, 1), (player, 60, 2), (other, 60, 1))]
    assert await till.play(taken, refused, stake(player, 1, 10**6)) == [
        "ACCEPTED", "BETTING_CLOSED", "UNKNOWN_AREA",
    ]  # fmt: skip
    assert await till.play(*lookalikes) == ["BETTING_CLOSED"] * 3
    assert await till.refuse(1, "UNKNOWN_TABLE", taken) == ["ACCEPTED"]
    assert await till.coins(player) == before


async def test_a_refusal_is_found_under_its_true_reason_in_new_files_and_old(till, tmp_path):
    await till.open(bettor_minimum=101)
    await till.play(stake(*await till.players(1), 5)), await till.finish()
    await archive(till, tmp_path)
    (file,) = tmp_path.glob("*.gz")
    new = gzip.decompress(file.read_bytes()).decode()
    old = new.replace('"refusal"', '"refusal": "NOT_ENOUGH_COINS", "later_refusal"')
    assert ("NOT_ENOUGH_COINS" in new, "NOT_ENOUGH_COINS" in old) == (False, True)
    for text in (new, old):
        lines = enumerate(map(json.loads, text.splitlines()), 1)
        (found,) = rounds_in(lines, Query(None, None, None))
        assert [bet["verdict"] for bet in found["bets"]] == ["below_bettor_minimum"]


@pytest.mark.parametrize("trouble", ["a full disk", "a folder in the way", "a file for a folder"])
async def test_a_file_that_cannot_be_written_is_named_and_nothing_is_lost(till, tmp_path, trouble):
    await till.open(), await till.play(stake(*await till.players(1), 5)), await till.finish()
    file, folder = tmp_path / f"rounds-{1:012}-{1:012}.jsonl.gz", tmp_path
    if trouble == "a full disk":
        file.with_suffix(".partial").symlink_to("/dev/full")
        said = f"cannot write {file}: No space left on device"
    elif trouble == "a folder in the way":
        file.mkdir()
        said = f"cannot write {file}: Is a directory"
    else:
        file.touch()
        folder, said = file, f"cannot make the folder {file}: File exists"
    done = await archive(till, folder)
    assert (done.code, done.err.startswith(f"jiule: {said}")) == (2, True), done.err
    assert list(tmp_path.glob("*.partial")) == []
    assert len(await till.site.sql("SELECT FROM jiule_wallet.bets")) == 1


async def test_the_files_keep_the_positions_that_were_sealed(till, tmp_path):
    (player,) = await till.players(1)
    await till.open()
    batches = [[stake(player, 1), stake(player, 2)], [stake(player, 3), stake(player, 10**15)]]
    for batch in batches:
        await till.play(*batch)
    await till.finish()
    await archive(till, tmp_path)
    files = tmp_path.rglob("*.gz")
    rows = [
        json.loads(line) for one in files for line in gzip.decompress(one.read_bytes()).splitlines()
    ]
    positions = {one["bet"]["amount"]: one["bet"]["position"] for one in rows if "bet" in one}
    assert positions == {1: 0, 2: 1, 3: 2, 10**15: None}

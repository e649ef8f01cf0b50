import gzip
import json

import pytest

from jiule.runtime.errors import Conflict
from jiule.runtime.rpc.moves import moves_to_wire
from jiule.v1 import game_pb2 as pb
from tests.harness.books import archive, get
from tests.harness.command import jiule
from tests.harness.play import SHUN, fresh, verdict
from tests.harness.site import room
from tests.harness.till import stake

BOUNDED = "standings", "counted_rounds", "outbox"


async def rows_by_table(site):
    names = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname ~ 'jiule'"
    return {name: len(await site.sql(f"SELECT FROM {name}")) for (name,) in await site.sql(names)}


async def test_a_steady_games_rows_level_off_and_no_round_comes_again(till, tmp_path):
    site, players, counts = till.site, await till.players(2), []
    for _ in range(2):
        for _ in range(6):
            await till.open(seconds=5), await till.play(*(stake(one, 5) for one in players))
            await till.finish(), await till.play(stake(players[0], 5))
        totals = await get(site, "totals")
        await archive(site, tmp_path, with_proofs=True)
        assert await get(site, "totals") == totals
        counts.append(await rows_by_table(site))
    grown = {name for name, count in counts[1].items() if count > counts[0][name]}
    # Packs are kept for 30 days and recent results for two, and the totals gain a row a minute.
    passing = "packs", "archived_lately", "dropped_totals"
    assert grown <= {f"jiule_wallet.{name}" for name in (*passing, *BOUNDED)}
    assert (counts[1]["jiule_wallet.rounds"], counts[1]["jiule_dealer.rounds"]) == (1, 2)

    for round in (1, 5):
        with pytest.raises(Conflict, match="archived"):
            await till.dealer.CommitRound(table_id="t", round=round, ace_points=1, closes_at_ms=1)
        with pytest.raises(Conflict, match="archived"):
            await till.wallet.OpenRound(table_id="t", round=round, closes_at_ms=1)
    late = await till.gateway.PlaceBets(
        table_id="t", round=3, moves=moves_to_wire([stake(players[0], 5)])
    )
    assert late.verdicts.others[0].outcome == pb.OUTCOME_UNKNOWN
    assert await till.refuse(3, "UNKNOWN_TABLE", stake(players[0], 5)) == ["ROUND_ARCHIVED"]


async def test_archived_proofs_verify_and_requests_for_them_say_where_they_went(new_site, tmp_path):
    site = await (await new_site(rooms=[room(waiting=0.1, betting=1, reveal=0.1)])).launch()
    player = await site.player("t")
    round = (await fresh(player)).round
    assert verdict(await player.bet("t", round, SHUN, 100)) == "ACCEPTED"
    await player.wait_for_phase("t", pb.PHASE_BETTING, round + 1)
    proof = await player.get(f"/v1/tables/t/rounds/{round}/proof")
    command = "archive", "--to", tmp_path, "--older-than-days=0"
    await jiule(*command, environment=site.environment)
    assert await get(site, f"tables/t/rounds/{round}")
    assert "--with-proofs" in (await jiule("verify", *tmp_path.iterdir())).err
    done = await jiule(*command, "--with-proofs", environment=site.environment)
    assert (done.code, done.err) == (0, "")

    (file,) = (
        one
        for one in tmp_path.glob("proofs-*")
        if proof in map(json.loads, gzip.decompress(one.read_bytes()).splitlines())
    )
    for sources in ([tmp_path], list(tmp_path.iterdir())):
        assert (await jiule("verify", *sources)).code == 0
    await site.gateway.stop(), await site.gateway.launch()
    path = f"/v1/tables/t/rounds/{round}"
    answers = [
        *[await site.operate("GET", path + end) for end in ("", "/bets", "/results")],
        *[
            await site.ask("GET", path + end, token=player.session.token)
            for end in ("/proof", "/result", "/bets")
        ],
    ]
    assert [(status, body["reason"]) for status, body in answers] == [(404, "archived")] * 6
    assert int((await site.ask("GET", "/v1/tables/t/rounds"))[1]["archivedThrough"]) >= round
    assert "was archived" in (await jiule("verify", f"{site.url}{path}/proof")).err
    await player.wait_for_phase("t", pb.PHASE_REVEAL, player.tables["t"].round)
    done = await jiule("verify", f"{site.url}/v1/tables/t")
    assert (done.code, "were archived" in done.err) == (0, True)

    data = file.read_bytes()
    file.write_bytes(data[:-20])
    assert (await jiule("verify", tmp_path)).code == 2
    file.write_bytes(
        gzip.compress(gzip.decompress(data).replace(proof["seed"].encode(), b"0" * 64))
    )
    assert (await jiule("verify", tmp_path)).code == 1

import asyncio
import json
import os
import random
import secrets

import asyncpg
import pytest

from jiule.dealer.self_test import check_entropy
from jiule.fairness.checks import faults_of
from jiule.fairness.proof import read_proof
from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Conflict, SetupError, Unavailable
from tests.harness.play import SHUN, fresh, verdict
from tests.harness.relay import Beacon, Relay
from tests.harness.rpc import Caller
from tests.harness.site import room
from tests.harness.waiting import until

KEY = {"table_id": "t", "round": 1}
TERMS = {**KEY, "ace_points": 1, "closes_at_ms": 5}


def bets(root=bytes(32)):
    return {**KEY, "bet_count": 0, "totals": [0] * 6, "bets_root": root}


async def dealer_at(new_site, **options):
    site = await (await new_site(audited=False, **options)).launch("dealer")
    return site, Caller(site, "table", "dealer")


async def test_a_round_has_one_deal_however_it_is_asked_for(new_site):
    site, dealer = await dealer_at(new_site, replicas={"dealer": 2})
    commits = await asyncio.gather(*(dealer.CommitRound(**TERMS) for _ in range(8)))
    assert len({one.commitment for one in commits}) == 1
    with pytest.raises(Conflict, match="not sealed"):
        await dealer.DealRound(**KEY)
    rivals = [dealer.SealRound(**bets(secrets.token_bytes(32))) for _ in range(8)]
    seals = await asyncio.gather(*rivals, return_exceptions=True)
    assert sum(not isinstance(one, Conflict) for one in seals) == 1
    deals = await asyncio.gather(*(dealer.DealRound(**KEY) for _ in range(8)))
    assert len({one.proof for one in deals}) == 1
    with pytest.raises(asyncpg.CheckViolationError):
        await site.sql("UPDATE jiule_dealer.rounds SET bets_root = 'x'")


async def test_terms_cannot_change_and_rounds_cannot_be_skipped(new_site):
    _, dealer = await dealer_at(new_site)
    await dealer.CommitRound(**TERMS)
    for changes in ({"closes_at_ms": 6}, {"ace_points": 6}, {"round": 2}, {"round": 3}):
        with pytest.raises(Conflict):
            await dealer.CommitRound(**{**TERMS, **changes})


async def test_an_unrevealed_seed_is_in_no_row_reply_log_or_metric(new_site, logged):
    site, dealer = await dealer_at(new_site)
    replies = [await dealer.CommitRound(**TERMS), await dealer.SealRound(**bets())]
    (row,) = await site.sql("SELECT rounds::text FROM jiule_dealer.rounds")
    seen = [row[0], await site.dealer.metrics_text(), repr(logged)]
    seen += [reply.SerializeToString().hex() for reply in replies]
    seed = json.loads((await dealer.DealRound(**KEY)).proof)["seed"]
    assert seed not in "".join(seen)


async def test_a_round_is_finished_with_its_own_key_after_a_rotation(new_site):
    site, dealer = await dealer_at(new_site)
    old_key = (await dealer.CommitRound(**TERMS)).parts.dealer_key
    await site.dealer.stop()
    site.environment["JIULE_DEALER_KEYS"] = "1" * 64 + "," + site.environment["JIULE_DEALER_KEYS"]
    await site.dealer.launch()
    dealer = Caller(site, "table", "dealer")
    await until(lambda: works(dealer.SealRound(**bets())))
    proof = read_proof(json.loads((await dealer.DealRound(**KEY)).proof))
    assert (list(faults_of(proof)), proof.commitment.dealer_key) == ([], old_key)
    new_key = (await dealer.CommitRound(**{**TERMS, "round": 2})).parts.dealer_key
    assert (await Caller(site, "gateway", "dealer").ListKeys()).keys == [new_key, old_key]


async def works(call):
    try:
        return await call
    except Unavailable:
        return None


@pytest.mark.parametrize(
    "draw",
    [
        bytes,
        lambda size: random.Random(1).randbytes(size),
        lambda size: bytes(byte | 1 for byte in os.urandom(size)),
        lambda size: os.urandom(size - 8) + bytes(8),
    ],
    ids=["zeros", "repeating", "a stuck bit", "short reads"],
)
def test_broken_entropy_stops_the_dealer(draw):
    check_entropy(os.urandom)
    with pytest.raises(SetupError, match="nothing will be dealt"):
        check_entropy(draw)


async def test_the_dealer_waits_out_relays_that_are_wrong(new_site):
    beacon = Beacon()
    async with Relay(beacon, "down") as relay:
        _, dealer = await dealer_at(new_site, beacon=beacon.settings(relay))
        terms = {**TERMS, "closes_at_ms": now_ms() - 10_000, "beacon": True}
        with pytest.raises(Unavailable):
            await dealer.CommitRound(**terms)
        relay.mood = "honest"
        await dealer.CommitRound(**terms)
        await dealer.SealRound(**bets())
        for relay.mood in ("down", "empty", "behind", "forged"):
            with pytest.raises(Unavailable, match="no relay has beacon"):
                await dealer.DealRound(**KEY)
        relay.mood = "honest"
        proof = read_proof(json.loads((await dealer.DealRound(**KEY)).proof))
    assert proof.beacon_signature
    assert list(faults_of(proof, beacon.chain)) == []


async def test_the_dealer_reaches_a_relay_through_a_proxy(new_site, monkeypatch):
    beacon = Beacon()
    async with Relay(beacon) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        # Nothing listens at the relay's own address.
        _, dealer = await dealer_at(new_site, beacon=beacon.settings(Relay(beacon)))
        assert (await dealer.CommitRound(**TERMS, beacon=True)).parts.beacon_round
    assert proxy.asked == ["latest"]


async def test_a_table_plays_beacon_rounds_with_one_honest_relay_of_three(new_site):
    beacon = Beacon()
    async with Relay(beacon, "slow") as slow, Relay(beacon, "forged") as bad, Relay(beacon) as good:
        site = await new_site(beacon=beacon.settings(slow, bad, good), rooms=[room(beacon=True)])
        player = await (await site.launch()).player("t")
        state = await fresh(player)
        assert verdict(await player.bet("t", state.round, SHUN, 100)) == "ACCEPTED"
        sealed = await player.wait_for(lambda: player.tables["t"].seal.seal and player.tables["t"])
        due_at_ms = beacon.chain.due_at_ms(sealed.commitment_parts.beacon_round)
        assert due_at_ms >= state.closes_at_ms + 2000
        assert verdict(await player.bet("t", state.round, SHUN, 100)) == "BETTING_CLOSED"
        assert (await player.wait_for_result("t", state.round)).settled_at_ms >= due_at_ms - 5

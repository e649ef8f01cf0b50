"""Replay one failure with `SEED=n pytest tests/simulation`."""

import asyncio
import os
import random
from itertools import groupby, pairwise

import pytest

from jiule.fairness.checks import faults_of
from jiule.rules.areas import judge
from jiule.table.round import Step
from jiule.v1 import game_pb2 as pb
from tests.harness.clock import VirtualLoop
from tests.simulation.memory_store import in_place_of_sql
from tests.simulation.world import BALANCES, World

SEEDS = [int(os.environ["SEED"])] if "SEED" in os.environ else range(100)
UNSTORED = {pb.REFUSAL_BETTING_CLOSED, pb.REFUSAL_TABLE_PAUSED, pb.REFUSAL_NO_BANKER}


def simulate(seed, rounds=30, **options):
    world = World(seed, **options)
    random.seed(seed)  # The wallet's pauses.
    with in_place_of_sql(), asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.run(world.run(rounds))
    check_history(world)
    check_coins(world)
    return world


def check_history(world):
    steps = [(one.round.number, list(Step).index(one.round.step)) for one in world.saved]
    assert steps == sorted(steps), "the stored state stepped back"
    proofs = world.dealer.proofs
    assert list(proofs) == list(range(1, len(proofs) + 1)) == list(world.rows.rounds)
    assert not [fault for proof in proofs.values() for fault in faults_of(proof)]
    for state in world.published:
        proof = proofs[state.round] if state.commitment else None
        assert not proof or state.commitment == proof.commitment.commitment
        assert not proof or state.closes_at_ms == proof.commitment.terms.closes_at_ms
        turned = state.deal.turned or state.early_deal.turned
        assert not turned or turned == proof.deal.turned
        assert state.opening.seed == (proof.seed if turned else b"")
    for number, stored in world.rows.rounds.items():
        assert stored.betting.bet_count == proofs[number].bets.bet_count, "a bet followed the seal"
        assert sum(stored.betting.totals) <= stored.betting.frozen, "the cover was overdrawn"
    for before, after in pairwise(world.saved):
        if before.bank.banker_id != after.bank.banker_id:
            between_rounds = Step.COMMIT, Step.WAIT, Step.REST
            assert after.round.step in between_rounds, "the banker changed in mid-round"
        assert after.bank.rounds_banked <= world.room.banker_rounds


def forfeited_in(world):
    return sum(amounts.get("forfeits", 0) for amounts in world.rows.transfers.values())


def check_coins(world):
    """Pays each acknowledged bet by hand, and compares the purses with the wallet's."""
    answers, purses, rows = {}, {**BALANCES, "system": 0}, world.rows
    for round, move, refusal in world.answers:
        first = answers.setdefault(move.bet_id, (round, move, refusal))
        # A round that can take no bet stores none of these, so one may follow another.
        alike = {first[2], refusal} <= UNSTORED
        assert alike or first[2] == refusal, "a repeated bet got another answer"
    for round, move, refusal in answers.values():
        if refusal:
            continue
        betting, player_id, stake = rows.rounds[round].betting, move.player_id, move
        assert rows.judged_at_ms[stake.bet_id] < betting.closes_at_ms, "a bet was taken too late"
        won = stake.amount * judge(world.dealer.proofs[round].deal.hands, 1)[stake.area - 1]
        ran_away = rows.stakes[round][player_id].ran_away
        assert not ran_away or (round, player_id) in world.ran_away
        purses[betting.banker_id] -= won
        purses[player_id] += -stake.amount if ran_away else won
        purses["system"] += won + stake.amount if ran_away else 0
    balances = {name: account.balance for name, account in rows.accounts.items()}
    assert {**balances, "system": forfeited_in(world)} == purses
    assert {account.held for account in rows.accounts.values()} == {0}
    assert min(balances.values()) >= 0
    assert sum(amounts["clearing"] for amounts in rows.transfers.values()) == 0
    for number in rows.rounds:
        chunks = [one.settled for one in rows.events if one.settled.round == number]
        assert sorted(one.chunk for one in chunks) == list(range(chunks[0].chunk_count))


@pytest.mark.parametrize("seed", SEEDS)
def test_every_round_ends_as_it_would_have(seed):
    assert len(simulate(seed).dealer.proofs) >= 30


def test_a_seed_replays_exactly():
    assert simulate(7).answers == simulate(7).answers


def test_the_storm_reaches_every_kind_of_trouble():
    world = simulate(1, rounds=150)
    bankers = list(groupby(one.betting.banker_id for one in world.rows.rounds.values()))
    assert (world.epoch > 30, len(bankers) > 15, forfeited_in(world) > 0) == (True, True, True)
    assert (+world.rows.troubles).keys() == {"stale", "overtaken", "left over", "late bet"}
    assert any(state.HasField("early_deal") for state in world.published)
    refusals = {refusal for *_, refusal in world.answers}
    assert (len(refusals) >= 8, pb.REFUSAL_TABLE_PAUSED in refusals) == (True, True)


def test_the_checks_notice_when_owners_are_not_fenced():
    with pytest.raises(AssertionError, match=r"stepped back|in two ways"):  # noqa: PT012
        for seed in range(10):
            simulate(seed, fenced=False)

"""A bot that keeps its own record of every reply, and checks the server against it afterwards."""

import asyncio
import json
import random
import secrets
import time
from collections import Counter, defaultdict

from jiule.client import WebError
from jiule.fairness.beacon import QUICKNET
from jiule.fairness.checks import chain_faults_of, faults_of
from jiule.fairness.proof import read_proof
from jiule.rules.areas import judge
from jiule.v1 import game_pb2 as pb


async def patiently(get):
    async with asyncio.timeout(90):
        while True:
            try:
                return await get()
            except WebError as error:
                if not error.passing:
                    raise
                await asyncio.sleep(0.2)


async def proofs_of(client, table_id, chain=QUICKNET):
    """Every revealed round, checked, with no gap from round 1."""
    proofs = {}
    last = (await patiently(lambda: client.get(f"/v1/tables/{table_id}/rounds?limit=1")))["rounds"]
    for number in range(1, int(last[0]["round"]) + 1):
        path = f"/v1/tables/{table_id}/rounds/{number}/proof"
        proof = proofs[number] = read_proof(await patiently(lambda path=path: client.get(path)))
        assert list(faults_of(proof, chain)) == [], path
        if before := proofs.get(number - 1):
            terms = before.commitment.terms, before.seal.seal, proof.commitment.terms
            assert list(chain_faults_of(*terms)) == [], path
    return proofs


class Bookkeeper:
    def __init__(self, client, table_id, seed, banks, runs=0.01):
        self.client, self.table_id, self.banks = client, table_id, banks
        self.runs = runs
        self.random = random.Random(seed)
        self.playing = True
        self.accepted = defaultdict(list)
        self.refused = Counter()
        self.doubtful_refusals = []
        """Those that nothing the bot can see explains."""
        self.results, self.commitments, self.faults = {}, {}, []
        self.maybe_ran_from = set()
        self._newest = 0, 0
        client.on_frame = self._heard

    def _heard(self, frame):
        state, result = frame.table, frame.settled
        if frame.HasField("welcome"):
            self._newest = 0, 0
        if state.commitment:
            if (state.epoch, state.version) < self._newest:
                self.faults.append(f"the table stepped back in round {state.round}")
            self._newest = state.epoch, state.version
            if self.commitments.setdefault(state.round, state.commitment) != state.commitment:
                self.faults.append(f"round {state.round} had two commitments")
        if result.round:
            if result.round in self.results and not result.missed:
                self.faults.append(f"the result of round {result.round} came twice")
            self.results[result.round] = result

    async def play(self):
        client, table_id = self.client, self.table_id
        await client.join(table_id)
        self.starting_coins = client.balance.available + client.balance.held
        while self.playing:
            await asyncio.sleep(self.random.uniform(0, 0.5))
            state, wish = client.tables[table_id], self.random.random()
            if state.phase != pb.PHASE_BETTING:
                continue
            if wish < 0.03 and self.banks:
                await client.apply_to_bank(table_id)
            elif wish > 1 - self.runs:
                self.maybe_ran_from.add(state.round)
                await client.leave(table_id, force=True)
                await client.join(table_id)
            else:
                await self._bet(state)
        await client.withdraw_application(table_id)
        await client.step_down(table_id, after_round=True)

    async def _bet(self, state):
        round, amount = state.round, self.random.choice([50, 100, 1000, 25_000, 6_000_000])
        bet = self.table_id, round, self.random.randint(1, 6), amount, secrets.token_bytes(16)
        reply = await self.client.bet(*bet)
        if reply.refusal and not self._deserves(reply.refusal, state, amount):
            self.doubtful_refusals.append((round, amount, reply.message))
        if self.random.random() < 0.2 and (await self.client.bet(*bet)).refusal != reply.refusal:
            self.faults.append(f"a bet of round {round} got two answers")
        if reply.refusal:
            self.refused[pb.Refusal.Name(reply.refusal)] += 1
        else:
            self.accepted[round].append((bet[2], amount))

    def _deserves(self, refusal, state, amount):
        return {
            pb.REFUSAL_BELOW_MINIMUM_BET: amount < state.room.minimum_bet,
            pb.REFUSAL_OVER_PLAYER_LIMIT: amount > state.room.player_limit,
            pb.REFUSAL_BANKER_CANNOT_BET: state.banker.player_id == self.client.player_id,
            pb.REFUSAL_RAN_AWAY: state.round in self.maybe_ran_from,
            pb.REFUSAL_BETTING_CLOSED: time.time() * 1000 >= state.closes_at_ms,
        }.get(refusal)

    async def check(self, proofs):
        """Call it once the table is still."""
        due, name = self.starting_coins, self.client.player_id
        assert self.faults == [], name
        assert self.accepted.keys() <= self.results.keys(), f"{name} was never told a result"
        for round, result in self.results.items():
            proof = proofs[round]
            pays = judge(proof.deal.hands, proof.commitment.terms.ace_points)
            bets = self.accepted.get(round, [])
            assert round in self.maybe_ran_from or not result.ran_away
            net = sum(
                -amount if result.ran_away else amount * pays[area - 1] for area, amount in bets
            )
            if result.banked:
                net = -sum(
                    total * paid for total, paid in zip(proof.bets.totals, pays, strict=True)
                )
            assert result.net == net, f"{name}, round {round}"
            due += net
        for round in self.commitments.keys() & proofs.keys():
            assert self.commitments[round] == proofs[round].commitment.commitment
        me = await patiently(lambda: self.client.get("/v1/me"))
        assert (int(me["available"]), int(me["held"])) == (due, 0), name


async def stop_and_check(keepers, tasks, others_bets=0, chain=QUICKNET):
    """Returns what was counted."""
    for keeper in keepers:
        keeper.playing = False
    async with asyncio.timeout(120):
        await asyncio.gather(*tasks)
        for keeper in keepers:
            keeper.last_round = keeper.client.tables[keeper.table_id].round
        for keeper in keepers:
            tables = keeper.client.tables
            await keeper.client.wait_for(
                lambda k=keeper, t=tables: t[k.table_id].round > k.last_round + 2
            )
    counts = Counter()
    for table_id in {keeper.table_id for keeper in keepers}:
        here = [keeper for keeper in keepers if keeper.table_id == table_id]
        proofs = await proofs_of(here[0].client, table_id, chain)
        for keeper in here:
            await keeper.check(proofs)
        acknowledged = sum(len(bets) for keeper in here for bets in keeper.accepted.values())
        assert (
            acknowledged + others_bets == sum(proof.bets.bet_count for proof in proofs.values()) > 0
        )
        counts.update(rounds=len(proofs), accepted=acknowledged)
        counts.update(refused=sum(keeper.refused.total() for keeper in here))
    return json.dumps(counts)

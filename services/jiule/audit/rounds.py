"""Checks each round against its bets, its proof and the round before.

The payouts are worked out here afresh, and not by the wallet's code.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from asyncpg import Record

from jiule.audit.coins import PAID_EARLY
from jiule.audit.faults import Fault, Subject
from jiule.fairness.beacon import QUICKNET, Chain
from jiule.fairness.checks import faults_of
from jiule.fairness.commitment import ZERO_HASH
from jiule.fairness.merkle import leaf_of, root_of
from jiule.fairness.proof import Proof, read_proof
from jiule.rules.accounts import CLEARING, FORFEITS
from jiule.rules.areas import AREAS, judge
from jiule.runtime.postgres.database import Connection


async def round_faults(
    connection: Connection, round_ids: Sequence[int], chain: Chain
) -> list[Fault]:
    rounds = await connection.fetch(
        """SELECT kept.*, dealt.proof, shown.proof AS shown_proof, before.seal AS seal_before,
                  EXISTS (SELECT FROM jiule_wallet.rounds WHERE table_id = kept.table_id
                          AND round = kept.round - 1)
                  OR EXISTS (SELECT FROM jiule_wallet.dropped_rounds WHERE table_id = kept.table_id
                             AND through = kept.round - 1) AS follows_one
           FROM jiule_wallet.rounds AS kept
           LEFT JOIN jiule_dealer.rounds AS dealt USING (table_id, round)
           LEFT JOIN jiule_table.rounds AS shown USING (table_id, round)
           LEFT JOIN jiule_dealer.rounds AS before
                ON before.table_id = kept.table_id AND before.round = kept.round - 1
           WHERE kept.id = ANY($1::bigint[]) ORDER BY kept.id""",
        round_ids,
    )
    details = [
        _by_round(await connection.fetch(query, round_ids))
        for query in (
            """SELECT round_id, player_id, bet_id, area, amount FROM jiule_wallet.accepted_bets
               WHERE round_id = ANY($1::bigint[]) ORDER BY position""",
            "SELECT * FROM jiule_wallet.stakes WHERE round_id = ANY($1::bigint[])",
            """SELECT round_id, account_id, amount
               FROM jiule_wallet.transfers JOIN jiule_wallet.entries ON transfer_id = id
               WHERE round_id = ANY($1::bigint[])""",
            f"{PAID_EARLY} AND round_id = ANY($1::bigint[])",
        )
    ]
    return [
        Fault(Subject("round", str(one["id"])), f"round {one['table_id']}/{one['round']}: {fault}")
        for one in rounds
        for fault in _faults(one, *(rows[one["id"]] for rows in details), chain=chain)
    ]


def _by_round(rows: list[Record]) -> defaultdict[int, list[Record]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["round_id"]].append(row)
    return grouped


def _faults(
    round: Record,
    bets: list[Record],
    stakes: list[Record],
    entries: list[Record],
    paid_so_far: list[Record],
    *,
    chain: Chain,
) -> Iterator[str]:
    if round["round"] > 1 and not round["follows_one"]:
        yield "the round before it is missing"
    if not round["archived"]:
        yield from _bet_faults(round, bets, stakes)
    if round["state"] not in ("decided", "settled"):
        if round["results"] is not None:
            yield "it has results, but is not decided"
        if entries:
            yield "it has entries, but is not decided"
        return
    try:
        proof = read_proof(json.loads(round["proof"] or "null"))
    except ValueError as error:
        yield f"it is decided, but the dealer's proof cannot be read: {error}"
        return
    yield from _proof_faults(round, proof, chain)
    results = judge(proof.deal.hands, proof.commitment.terms.ace_points)
    if tuple(round["results"] or ()) != results:
        yield "it was decided with results that are not those of its cards"
    if round["archived"]:
        return
    if root_of(leaf_of(*bet[2:]) for bet in bets) != proof.bets.bets_root:
        yield "its bets are not those under the seal"
    runners = {row["player_id"] for row in stakes if row["ran_away"]}
    due: Counter[str] = Counter()
    for _, player_id, _, area, amount in bets:
        won = amount * results[area - 1]
        due[round["banker_id"]] -= won
        due[player_id] += -amount if player_id in runners else won
        due[FORFEITS] += won + amount if player_id in runners else 0
    if round["state"] == "decided":
        # In the middle of a payment, the clearing account stands in for all who are yet to be paid.
        due = Counter({row["player_id"]: due[row["player_id"]] for row in paid_so_far})
        due[CLEARING] = -due.total()
    paid: Counter[str] = Counter()
    for _, account_id, amount in entries:
        paid[account_id] += amount
    for account_id in sorted(due.keys() | paid.keys()):
        if due[account_id] != paid[account_id]:
            yield f"{account_id} was paid {paid[account_id]}, and was due {due[account_id]}"


def _bet_faults(round: Record, bets: list[Record], stakes: list[Record]) -> Iterator[str]:
    placed: Counter[tuple[str, int]] = Counter()
    totals = [0] * len(AREAS)
    for _, player_id, _, area, amount in bets:
        placed[player_id, area] += amount
        totals[area - 1] += amount
    if (len(bets), totals) != (round["bet_count"], round["totals"]):
        yield f"its totals are {round['totals']}, and its {len(bets)} bets come to {totals}"
    keys = [(area.value, area.key) for area in AREAS]
    staked = {(row["player_id"], n): row[key] for row in stakes for n, key in keys if row[key]}
    for player_id in sorted({player_id for (player_id, _), _ in placed.items() ^ staked.items()}):
        yield f"the stakes of {player_id} are not the sum of their bets"
    if sum(totals) > round["frozen"]:
        yield "its stakes are more than the banker's frozen coins"


def _proof_faults(round: Record, proof: Proof, chain: Chain) -> Iterator[str]:
    terms = proof.commitment.terms
    yield from faults_of(proof, chain if terms.beacon_chain == chain.hash else QUICKNET)
    kept = round["table_id"], round["round"], round["closes_at_ms"]
    if (terms.table_id, terms.round, terms.closes_at_ms) != kept:
        yield "its proof has other terms"
    if (proof.bets.bet_count, list(proof.bets.totals)) != (round["bet_count"], round["totals"]):
        yield "its totals are not those under the seal"
    if terms.previous != (round["seal_before"] or ZERO_HASH):
        yield "its proof does not follow the seal of the round before"
    if round["shown_proof"] not in (None, round["proof"]):
        yield "the table shows another proof than the dealer made"

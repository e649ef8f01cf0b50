"""Pays a round: in one transaction if it is small, and otherwise in chunks.

Any number of wallets may pay one round at once, and any of them may die at any moment. Nothing here
waits for a lock on an account, because a batch of bets that holds one may be waiting for the round.
"""

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Final

from jiule.rules.accounts import CLEARING, FORFEITS
from jiule.rules.areas import AreaResult
from jiule.runtime.errors import Conflict
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.service import cancel
from jiule.v1.events_pb2 import RoundSettled
from jiule.wallet import events, rounds, store
from jiule.wallet.merkle import bet_proofs
from jiule.wallet.settlement import best_of, forfeited_by, settle
from jiule.wallet.stakes import Participant, RoundState
from jiule.wallet.store.payments import Chunk
from jiule.wallet.store.rounds import StoredRound

CHUNK_SIZE: Final = 1000
"""Each chunk is one event. At about 100 bytes a result, that is a tenth of a broker's limit."""

_CHUNKS_AT_ONCE: Final = 3
# A batch of bets locks an account for a few milliseconds. These tries outlast one.
_TRIES: Final = 4
_PAUSE_SECONDS: Final = 0.02
_SECONDS: Final = 10


class _Busy(Exception):
    """Rolls back a try that found too many accounts locked."""


class Payments:
    def __init__(
        self, database: Database, on_paid: Callable[[], None] = lambda: None, connections: int = 1
    ) -> None:
        """It pays no more chunks at once than `connections`."""
        self._database = database
        self._on_paid = on_paid
        self._turns = asyncio.Semaphore(min(connections, _CHUNKS_AT_ONCE))

    async def decide(
        self, table_id: str, round: int, results: tuple[AreaResult, ...]
    ) -> StoredRound:
        """A round with no bets is settled too if it can be, which saves it a transaction."""
        async with self._database.transaction() as connection:
            stored = await rounds.decide_round(connection, table_id, round, results)
            if stored.betting.bet_count or stored.betting.finished:
                return stored
            chunks = await store.payments.chunks(connection, stored.id)
            settled = await _pay_the_rest(connection, stored, chunks, [])
        return settled or stored

    async def settle(self, table_id: str, round: int) -> StoredRound:
        """Returns once everybody has been paid."""
        tries = 0
        while True:
            tries += 1
            async with self._database.transaction(_SECONDS) as connection:
                stored = await rounds.lock_playable(connection, table_id, round)
                if stored.betting.finished:
                    return stored
                if stored.betting.state is not RoundState.DECIDED:
                    raise Conflict("the round is not decided")
                chunks = await store.payments.chunks(connection, stored.id)
                if not chunks:
                    ids = await store.payments.bettor_ids(connection, stored.id, most=CHUNK_SIZE)
                    if len(ids) == CHUNK_SIZE or tries > _TRIES:
                        await store.payments.plan(connection, stored.id, CHUNK_SIZE)
                        chunks = await store.payments.chunks(connection, stored.id)
                else:
                    ids = [player_id for chunk in chunks for player_id in chunk.left_over]
                unpaid = not all(chunk.paid for chunk in chunks[:-1])
                settled = None if unpaid else await _pay_the_rest(connection, stored, chunks, ids)
                forfeited = await _forfeited(connection, stored) if unpaid else 0
            if settled:
                self._on_paid()
                return settled
            if not (unpaid and await self._pay_chunks(stored, len(chunks), forfeited)):
                # At random, so that two payments that want the same accounts stop meeting.
                await asyncio.sleep(_PAUSE_SECONDS * random.uniform(0.5, 1.5))

    async def _pay_chunks(self, stored: StoredRound, count: int, forfeited: int) -> bool:
        """Says whether it paid any. PostgreSQL writes one while the wallet works out another."""
        headings = [
            RoundSettled(chunk_count=count, forfeited=forfeited) for _ in range(_CHUNKS_AT_ONCE)
        ]
        payers = [asyncio.create_task(self._go_through(stored, one)) for one in headings]
        try:
            return any(await asyncio.gather(*payers))
        finally:
            await cancel(*payers)

    async def _go_through(self, stored: StoredRound, heading: RoundSettled) -> bool:
        after, paid = -1, False
        while True:
            try:
                async with self._turns, self._database.transaction(_SECONDS) as connection:
                    if (chunk := await store.payments.claim(connection, stored.id, after)) is None:
                        return paid
                    after = heading.chunk = chunk.number
                    await _pay_chunk(connection, stored, chunk, heading)
            except _Busy:
                continue
            paid = True
            self._on_paid()


async def return_stakes(connection: Connection, stored: StoredRound) -> None:
    """Ends an undecided round of any size in one transaction, and waits for its accounts."""
    ids = _with_banker(stored, await store.payments.bettor_ids(connection, stored.id))
    await store.accounts.lock(connection, ids)
    returned_at_ms = await store.rounds.finish(connection, stored, (), 0)
    starts = range(0, max(len(ids), 1), CHUNK_SIZE)
    for number, start in enumerate(starts):
        some = ids[start : start + CHUNK_SIZE]
        players = await store.payments.lock_free(connection, stored.id, some)
        nets = settle(stored.betting, players, None)
        heading = RoundSettled(chunk=number, chunk_count=len(starts))
        await _save(connection, stored, heading, players, nets, returned_at_ms)


async def _pay_chunk(
    connection: Connection, stored: StoredRound, chunk: Chunk, heading: RoundSettled
) -> None:
    """Leaves a few locked accounts to the last chunk, which must itself stay within the size."""
    players, left_over = await store.payments.lock_chunk(connection, stored.id, chunk)
    if len(left_over) > max(1, (CHUNK_SIZE - 1) // (heading.chunk_count - 1)):
        raise _Busy
    for _ in range(_TRIES - 1):
        if left_over:
            await asyncio.sleep(_PAUSE_SECONDS)
            players |= await store.payments.lock_free(connection, stored.id, left_over)
            left_over = [player_id for player_id in left_over if player_id not in players]
    nets = settle(stored.betting, players, stored.results)
    winners = best_of(nets.items(), stored.betting.banker_id)
    released = sum(sum(one.stakes) for one in players.values())
    at_ms = await store.payments.mark_paid(
        connection, stored.id, chunk.number, left_over, winners, released
    )
    await _transfer(connection, stored, f":{chunk.number}", nets)
    await _save(connection, stored, heading, players, nets, at_ms)


async def _pay_the_rest(
    connection: Connection, stored: StoredRound, chunks: Sequence[Chunk], bettor_ids: list[str]
) -> StoredRound | None:
    """Pays those bettors and the banker, and settles the round, unless an account is locked."""
    ids = _with_banker(stored, bettor_ids)
    players = await store.payments.lock_free(connection, stored.id, ids)
    if len(players) < len(ids):
        return None
    nets = settle(stored.betting, players, stored.results)
    forfeited = await _forfeited(connection, stored) if chunks else -sum(nets.values())
    earlier = [winner for chunk in chunks for winner in chunk.winners]
    winners = best_of([*earlier, *nets.items()], stored.betting.banker_id)
    last = max(0, len(chunks) - 1)
    if chunks:
        await store.payments.mark_paid(connection, stored.id, last)
    at_ms = await store.rounds.finish(connection, stored, winners, forfeited)
    await _transfer(connection, stored, "", {**nets, FORFEITS: forfeited})
    heading = RoundSettled(chunk=last, chunk_count=last + 1, forfeited=forfeited)
    await _save(connection, stored, heading, players, nets, at_ms)
    betting = replace(stored.betting, state=RoundState.SETTLED)
    return replace(stored, betting=betting, winners=winners)


def _with_banker(stored: StoredRound, bettor_ids: list[str]) -> list[str]:
    banker_id = stored.betting.banker_id
    return [*bettor_ids, banker_id] if banker_id else bettor_ids


async def _forfeited(connection: Connection, stored: StoredRound) -> int:
    assert stored.results is not None
    return forfeited_by(await store.payments.runners_stakes(connection, stored.id), stored.results)


async def _transfer(
    connection: Connection, stored: StoredRound, suffix: str, amounts: Mapping[str, int]
) -> None:
    """The clearing account makes up the difference. Over the whole round, that comes to zero."""
    if any(amounts.values()):
        key = f"settlement:{stored.table_id}:{stored.round}{suffix}"
        balanced = {**amounts, CLEARING: -sum(amounts.values())}
        if not await store.transfers.add(connection, key, "settlement", balanced, stored.id):
            raise Conflict(f"the ledger already has a transfer with the key {key}")


async def _save(
    connection: Connection,
    stored: StoredRound,
    heading: RoundSettled,
    players: Mapping[str, Participant],
    nets: Mapping[str, int],
    at_ms: int,
) -> None:
    if players:
        await store.accounts.save(connection, {key: one.account for key, one in players.items()})
    sealed = await bet_proofs.for_results(connection, stored) if stored.results else {}
    subjects = await store.players.subjects(connection, players)
    event = events.settled(stored, heading, players, nets, at_ms, sealed, subjects)
    await add_events(connection, store.SCHEMA, [event])

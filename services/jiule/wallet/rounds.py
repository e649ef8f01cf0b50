"""The steps of a round. Each runs in one transaction, and can be repeated safely."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Final

import asyncpg

from jiule.fairness.commitment import ClosedBets
from jiule.fairness.merkle import leaf_of, root_of
from jiule.rules.areas import AreaResult
from jiule.rules.bets import Bet, Move
from jiule.rules.players import house_id
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection
from jiule.v1 import events_pb2, game_pb2, wallet_pb2
from jiule.wallet import ledger, store
from jiule.wallet.settlement import Settlement, settle
from jiule.wallet.stakes import Account, Book, Judge, Part, RoundState, coins_to_freeze
from jiule.wallet.store import StoredRound

# At about 100 bytes each, a tenth of a broker's default limit for one message.
RESULTS_PER_EVENT: Final = 1000


async def seat_banker(connection: Connection, request: wallet_pb2.SeatBankerRequest) -> str | None:
    seat = await store.lock_table(connection, request.table_id)
    turn, player_id = seat["turn"], seat["player_id"]
    if request.turn > turn and not seat["retired"]:
        candidates = list(request.candidate_ids)
        free = await store.free_to_bank(
            connection, request.table_id, candidates, request.banker_minimum
        )
        turn, player_id = request.turn, next((one for one in candidates if one in free), None)
    try:
        await store.save_seat(connection, request.table_id, turn, player_id)
    except asyncpg.UniqueViolationError:
        raise Unavailable("another table seated the player at the same moment") from None
    return str(player_id) if player_id else None


async def open_round(connection: Connection, request: wallet_pb2.OpenRoundRequest) -> Book:
    seat = await store.lock_table(connection, request.table_id)
    if seat["retired"]:
        raise Conflict("the table is retired")
    if stored := await store.lock_round(connection, request.table_id, request.round):
        if stored.book.closes_at_ms != request.closes_at_ms:
            raise Conflict("the round was opened with another closing time")
        return stored.book

    room, house = request.room, house_id(request.table_id)
    candidates = [request.banker_id] if request.banker_id == seat["player_id"] else []
    candidates += [house] if room.house_banks else []
    accounts = await ledger.lock_accounts(connection, candidates)
    if room.house_banks and accounts[house].version == 0:
        await ledger.mint(connection, house, "house", house, accounts[house], request.house_coins)
    book = Book(
        banker_id=None,
        frozen=0,
        minimum_bet=room.minimum_bet,
        player_limit=room.player_limit,
        area_limit=room.area_limit or None,
        closes_at_ms=request.closes_at_ms,
    )
    for candidate in candidates:
        account = accounts[candidate]
        if frozen := coins_to_freeze(account, room.banker_minimum, room.table_limit or None):
            book.banker_id, book.frozen = candidate, frozen
            account.change(held=frozen)
            await ledger.save_accounts(connection, {candidate: account})
            break
    await store.add_round(connection, request.table_id, request.round, book)
    return book


async def place_bets(
    connection: Connection, table_id: str, round: int, moves: Sequence[Move]
) -> tuple[Book, list[Refusal | None], dict[str, Part]]:
    stored = await store.lock_round(connection, table_id, round)
    if stored is None:
        raise Unavailable("the round is not open yet")
    player_ids = {move.player_id for move in moves}
    parts = await store.lock_parts(connection, stored.id, player_ids)
    # Whoever has no part in the round yet has no verdicts to look up.
    new = {one for one, part in parts.items() if not (any(part.stakes) or part.refusals)}
    parts.update((stranger, Part(Account())) for stranger in player_ids - parts.keys())
    bets = [move for move in moves if isinstance(move, Bet) and move.player_id not in new]
    known = await store.known_verdicts(connection, stored.id, bets) if bets else {}
    # The clock is read last, after every wait for a lock.
    judge = Judge(stored.book, parts, known, await store.now_ms(connection))
    refusals = [judge.judge(move) for move in moves]

    if changed := {player_id: parts[player_id] for player_id in judge.changed_ids}:
        await store.save_batch(connection, stored, changed, judge.new_verdicts)
    else:
        await store.save_book(connection, stored)
    banker_id = stored.book.banker_id
    if banker_id in changed and changed[banker_id].ran_away:
        await store.mark_fled(connection, table_id, banker_id)
    return stored.book, refusals, parts


async def close_round(connection: Connection, table_id: str, round: int) -> ClosedBets:
    stored = await _lock_playable(connection, table_id, round)
    if stored.book.state is RoundState.OPEN:
        stored.book.state = RoundState.SHUT
        await store.save_book(connection, stored)
    bets = await store.accepted_bets(connection, stored.id)
    root = root_of(leaf_of(*bet) for bet in bets)
    return ClosedBets(stored.book.bet_count, tuple(stored.book.totals), root)


async def settle_round(
    connection: Connection, table_id: str, round: int, results: tuple[AreaResult, ...]
) -> tuple[int, list[tuple[str, int]]]:
    """Returns the banker's result and the biggest winners."""
    stored = await _lock_playable(connection, table_id, round)
    if stored.book.state is RoundState.OPEN:
        raise Conflict("the round is still open")
    if stored.book.state is RoundState.SETTLED:
        if stored.results != results:
            raise Conflict("the round was settled with other results")
        return stored.banker_net, stored.winners
    settlement = await _finish(connection, stored, results)
    return settlement.banker_net, settlement.winners


async def retire_table(connection: Connection, table_id: str) -> int:
    """Opens no more rounds there, and returns the open round's stakes. Says how many coins."""
    seat = await store.lock_table(connection, table_id)
    returned = 0
    round = await store.unsettled_round(connection, table_id)
    stored = None if round is None else await store.lock_round(connection, table_id, round)
    if stored and not stored.book.finished:
        await _finish(connection, stored, None)
        returned = sum(stored.book.totals)
    await store.save_seat(connection, table_id, seat["turn"], None)
    await store.mark_retired(connection, table_id)
    return returned


async def _lock_playable(connection: Connection, table_id: str, round: int) -> StoredRound:
    stored = await store.lock_round(connection, table_id, round)
    if stored is None:
        raise Conflict("the round was never opened")
    if stored.book.state is RoundState.RETURNED:
        raise Conflict("the table is retired")
    return stored


async def _finish(
    connection: Connection, stored: StoredRound, results: Sequence[AreaResult] | None
) -> Settlement:
    parts = await store.lock_all_parts(connection, stored.id)
    settlement = settle(stored.book, parts, results)
    settled_at_ms = await store.finish_round(connection, stored, results, settlement)
    # Encoded while the database writes the rows.
    events = asyncio.create_task(
        _events(stored, parts, settlement, settled_at_ms, returned=results is None)
    )
    if settlement.nets:
        await ledger.save_accounts(connection, {one: parts[one].account for one in settlement.nets})
    if any(settlement.nets.values()):
        amounts = {**settlement.nets, ledger.FORFEITS: settlement.forfeited}
        key = f"settlement:{stored.table_id}:{stored.round}"
        await ledger.add_transfer(connection, key, "settlement", amounts, stored.id)
    await add_events(connection, store.SCHEMA, await events)
    return settlement


async def _events(
    stored: StoredRound,
    parts: Mapping[str, Part],
    settlement: Settlement,
    settled_at_ms: int,
    *,
    returned: bool,
) -> list[Event]:
    nets, events = list(settlement.nets.items()), []
    starts = range(0, max(len(nets), 1), RESULTS_PER_EVENT)
    alike = game_pb2.Settled(
        table_id=stored.table_id, round=stored.round, returned=returned, settled_at_ms=settled_at_ms
    )
    for chunk, start in enumerate(starts):
        await asyncio.sleep(0)
        event = events_pb2.LedgerEvent(
            settled=events_pb2.RoundSettled(
                table_id=stored.table_id,
                round=stored.round,
                chunk=chunk,
                chunk_count=len(starts),
                forfeited=settlement.forfeited,
            )
        )
        for player_id, net in nets[start : start + RESULTS_PER_EVENT]:
            part, result = parts[player_id], event.settled.results.add()
            result.CopyFrom(alike)
            result.player_id, result.net, result.ran_away = player_id, net, part.ran_away
            result.banked = player_id == stored.book.banker_id
            result.stakes.extend(part.stakes)
            ledger.fill_balance(result.balance, part.account)
        events.append(Event(Topic.LEDGER, stored.table_id, event.SerializeToString()))
    return events

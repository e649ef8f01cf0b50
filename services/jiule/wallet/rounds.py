"""The steps of a round. Each runs in one transaction, and can be repeated safely."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from jiule.fairness.commitment import ClosedBets
from jiule.fairness.merkle import root_in
from jiule.rules.areas import AreaResult
from jiule.rules.bets import Bet, Move, flaw_of
from jiule.rules.players import house_id
from jiule.rules.refusals import Refusal
from jiule.rules.room import Room
from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection
from jiule.wallet import banking, events, ledger, store
from jiule.wallet.settlement import Settlement, settle
from jiule.wallet.stakes import (
    Account,
    BettingRound,
    Judge,
    JudgedBatch,
    Participant,
    RoundState,
    Verdicts,
)
from jiule.wallet.store.rounds import StoredRound
from jiule.wallet.tree import top_of_tree


async def seat_banker(
    connection: Connection, table_id: str, turn: int, player_ids: Sequence[str], banker_minimum: int
) -> str | None:
    bank = await store.banks.lock(connection, table_id)
    candidates = await store.banks.candidates(connection, player_ids)
    bank = banking.seat(bank, turn, player_ids, candidates, banker_minimum)
    await store.banks.save(connection, bank)
    return bank.banker_id


async def open_round(
    connection: Connection, table_id: str, round: int, room: Room, banker_id: str, closes_at_ms: int
) -> BettingRound:
    bank = await store.banks.lock(connection, table_id)
    if bank.retired:
        raise Conflict("the table is retired")
    if stored := await store.rounds.lock(connection, table_id, round):
        if stored.betting.closes_at_ms != closes_at_ms:
            raise Conflict("the round was opened with another closing time")
        return stored.betting

    candidate_ids, house = banking.possible_bankers(bank, banker_id, room), house_id(table_id)
    accounts = await store.accounts.lock(connection, candidate_ids)
    if room.house_banks:
        await ledger.fund_house(connection, house, accounts[house], room.house_coins)
    betting = BettingRound(room=room, closes_at_ms=closes_at_ms)
    for candidate_id in candidate_ids:
        account = accounts[candidate_id]
        if frozen := banking.coins_to_freeze(account, room):
            betting.banker_id, betting.frozen = candidate_id, frozen
            account.change(held=frozen)
            await store.accounts.save(connection, {candidate_id: account})
            break
    stored = await store.rounds.add(connection, table_id, round, betting)
    await store.bets.adopt_early_refusals(connection, stored)
    return betting


async def place_bets(
    connection: Connection, table_id: str, round: int, moves: Sequence[Move]
) -> JudgedBatch:
    stored = await store.rounds.lock(connection, table_id, round)
    if stored is None:
        raise Unavailable("the round is not open yet")
    return await _judge(connection, stored, moves)


async def refuse_bets(
    connection: Connection, table_id: str, round: int, moves: Sequence[Move], refusal: Refusal
) -> JudgedBatch:
    """Refuses the bets that have no verdict yet, and for good: no late copy will be accepted."""
    # The lock keeps the round from opening between the two steps below.
    bank = await store.banks.lock(connection, table_id)
    if stored := await store.rounds.lock(connection, table_id, round):
        return await _judge(connection, stored, moves, refusal)
    if not bank.retired:
        await store.bets.add_early_refusals(connection, table_id, round, _sound(moves), refusal)
    return JudgedBatch(_for_each_bet(moves, refusal), None, {})


async def close_round(connection: Connection, table_id: str, round: int) -> ClosedBets:
    stored = await _lock_playable(connection, table_id, round)
    if stored.betting.state is RoundState.OPEN:
        stored.betting.state = RoundState.SHUT
        await store.rounds.save_state(connection, stored)
    root = root_in(await top_of_tree(connection, stored.id, stored.betting.bet_count))
    return ClosedBets(stored.betting.bet_count, tuple(stored.betting.totals), root)


async def settle_round(
    connection: Connection, table_id: str, round: int, results: tuple[AreaResult, ...]
) -> tuple[int, Sequence[tuple[str, int]]]:
    """Returns the banker's result and the biggest winners."""
    stored = await _lock_playable(connection, table_id, round)
    if stored.betting.state is RoundState.OPEN:
        raise Conflict("the round is still open")
    if stored.betting.state is RoundState.SETTLED:
        if stored.results != results:
            raise Conflict("the round was settled with other results")
        return stored.banker_net, stored.winners
    settlement = await _finish(connection, stored, results)
    return settlement.banker_net, settlement.winners


async def retire_table(connection: Connection, table_id: str) -> int:
    """Opens no more rounds there, and returns the open round's stakes. Says how many coins."""
    bank = await store.banks.lock(connection, table_id)
    returned = 0
    round = await store.rounds.unsettled(connection, table_id)
    stored = None if round is None else await store.rounds.lock(connection, table_id, round)
    if stored and not stored.betting.finished:
        await _finish(connection, stored, None)
        returned = sum(stored.betting.totals)
    await store.banks.save(connection, replace(bank, banker_id=None, retired=True))
    return returned


async def _judge(
    connection: Connection,
    stored: StoredRound,
    moves: Sequence[Move],
    refusing: Refusal | None = None,
) -> JudgedBatch:
    betting, player_ids = stored.betting, {move.player_id for move in moves}
    players = await store.bets.lock_participants(connection, stored.id, player_ids)
    known = await _first_verdicts(connection, stored, moves, players)
    if known is None:
        return JudgedBatch(_for_each_bet(moves, Refusal.ROUND_ARCHIVED), betting, players)
    players.update((stranger, Participant(Account())) for stranger in player_ids - players.keys())
    # The clock is read last, after every wait for a lock.
    judge = Judge(betting, players, known, await store.rounds.now_ms(connection), refusing)
    refusals = [judge.judge(move) for move in moves]

    if changed := {player_id: players[player_id] for player_id in judge.changed_ids}:
        await store.bets.save_batch(connection, stored, changed, judge.new_verdicts)
    else:
        await store.rounds.save_state(connection, stored)
    if betting.banker_id in changed and changed[betting.banker_id].ran_away:
        await store.banks.mark_ran_away(connection, stored.table_id, betting.banker_id)
    return JudgedBatch(refusals, betting, players)


async def _first_verdicts(
    connection: Connection,
    stored: StoredRound,
    moves: Sequence[Move],
    players: Mapping[str, Participant],
) -> Verdicts | None:
    """Of the bets that have been judged before. None if that can no longer be told."""
    if stored.archived and stored.betting.bet_count:
        return await store.bets.archived_verdicts(connection, stored.id, _sound(moves))
    # Whoever has no part in the round yet has no verdicts to look up.
    new = {player_id for player_id, one in players.items() if not (any(one.stakes) or one.refusals)}
    bets = [move for move in moves if isinstance(move, Bet) and move.player_id not in new]
    return await store.bets.known_verdicts(connection, stored.id, bets) if bets else {}


def _sound(moves: Sequence[Move]) -> list[Bet]:
    """The bets that are well formed."""
    bets = (move for move in moves if isinstance(move, Bet))
    return [bet for bet in bets if not flaw_of(bet.bet_id, bet.area, bet.amount)]


def _for_each_bet(moves: Sequence[Move], refusal: Refusal) -> list[Refusal | None]:
    """With no round open, leaving is free."""
    return [refusal if isinstance(move, Bet) else None for move in moves]


async def _lock_playable(connection: Connection, table_id: str, round: int) -> StoredRound:
    stored = await store.rounds.lock(connection, table_id, round)
    if stored is None:
        raise Conflict("the round was never opened")
    if stored.betting.state is RoundState.RETURNED:
        raise Conflict("the table is retired")
    return stored


async def _finish(
    connection: Connection, stored: StoredRound, results: Sequence[AreaResult] | None
) -> Settlement:
    players = await store.bets.lock_all_participants(connection, stored.id)
    settlement = settle(stored.betting, players, results)
    settled_at_ms = await store.rounds.finish(connection, stored, results, settlement)
    # Encoded while the database writes the rows.
    encoding = asyncio.create_task(
        events.settled(stored, players, settlement, settled_at_ms, returned=results is None)
    )
    if paid := {player_id: players[player_id].account for player_id in settlement.nets}:
        await store.accounts.save(connection, paid)
    if any(settlement.nets.values()):
        amounts = {**settlement.nets, ledger.FORFEITS: settlement.forfeited}
        key = f"settlement:{stored.table_id}:{stored.round}"
        if not await store.transfers.add(connection, key, "settlement", amounts, stored.id):
            raise Conflict(f"the ledger already has a transfer with the key {key}")
    await add_events(connection, store.SCHEMA, await encoding)
    return settlement

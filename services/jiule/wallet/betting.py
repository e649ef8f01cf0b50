"""Judges a batch of bets and exits. Many batches of one round can run at once.

A batch is read, judged here with no lock held, and then written on condition that nothing which it
was judged by has changed.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from jiule.books.rounds import is_dropped
from jiule.rules.bets import Bet, Move, flaw_of
from jiule.rules.players import is_players_id
from jiule.rules.refusals import Refusal
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Connection, Database
from jiule.wallet import store
from jiule.wallet.grounds import Grounds, grounds_for
from jiule.wallet.stakes import LATER, Answer, Judge, JudgedBatch
from jiule.wallet.store.bets import Overtaken, Reading

# These depend on the bets that came before, in the same batch too.
_NO_ROOM: Final = frozenset({Refusal.OVER_AREA_LIMIT, Refusal.OVER_BANKER_COVER})
_TRIES_WITHOUT_THE_LOCK: Final = 2


class NotOpen(Unavailable):
    """Only its table knows whether the round will open."""


async def place_bets(
    database: Database,
    table_id: str,
    round: int,
    moves: Sequence[Move],
    refusing: Refusal | None = None,
) -> JudgedBatch:
    async with database.statements() as connection:
        for _ in range(_TRIES_WITHOUT_THE_LOCK):
            with suppress(Overtaken):
                return await _judge(connection, table_id, round, moves, refusing)
    # Others keep getting in first, as in a race for the last of the cover. So take a turn.
    async with database.transaction() as connection:
        await store.rounds.lock(connection, table_id, round)
        return await _judge(connection, table_id, round, moves, refusing)


async def refuse_bets(
    database: Database, table_id: str, round: int, moves: Sequence[Move], refusal: Refusal
) -> JudgedBatch:
    """Refuses the bets that have no verdict yet, and for good: no late copy will be accepted."""
    async with database.transaction() as connection:
        # The lock keeps the round from opening between the two steps below.
        bank = await store.banks.lock(connection, table_id)
        if not await store.rounds.lock(connection, table_id, round):
            if await is_dropped(connection, table_id, round):
                refusal = Refusal.ROUND_ARCHIVED
            elif not bank.retired:
                bets = _sound(moves)
                await store.bets.add_early_refusals(connection, table_id, round, bets, refusal)
            return JudgedBatch(_for_each_bet(moves, refusal), None, {})
    return await place_bets(database, table_id, round, moves, refusal)


async def _judge(
    connection: Connection,
    table_id: str,
    round: int,
    moves: Sequence[Move],
    refusing: Refusal | None,
) -> JudgedBatch:
    busy_ids: set[str] = set()
    while True:
        free = [move for move in moves if move.player_id not in busy_ids] if busy_ids else moves
        reading = await _read(connection, table_id, round, free)
        if reading is None:
            if not await is_dropped(connection, table_id, round):
                raise NotOpen("the round is not open yet")
            return JudgedBatch(_for_each_bet(moves, Refusal.ROUND_ARCHIVED), None, {})
        stored, players, known = reading.stored, reading.participants, reading.known
        if stored.archived and stored.betting.bet_count:
            kept = await store.bets.archived_verdicts(connection, stored.id, _sound(moves))
            if kept is None:
                answers = _for_each_bet(moves, Refusal.ROUND_ARCHIVED)
                return JudgedBatch(answers, stored.betting, players)
            known = kept
        before = stored.betting.bet_count, list(stored.betting.totals)
        judge = Judge(stored.betting, players, known, reading.now_ms, refusing)
        answers, grounds = _answers_and_grounds(judge, reading, moves)
        if LATER in answers:
            # Their accounts are left unlocked for the payment that they are waiting for.
            judged = {
                m.player_id for m, one in zip(moves, answers, strict=True) if one is not LATER
            }
            for player_id in players.keys() - judged:
                del reading.row_versions[player_id]
        # Nobody may be refused for want of room that a busy player's bet did not take after all.
        linked = stored.betting.bet_count > before[0] and not _NO_ROOM.isdisjoint(answers)
        more_ids, written = await store.bets.write_batch(
            connection,
            reading,
            judge.new_verdicts,
            judge.runner_ids,
            grounds,
            all_or_nothing=linked,
        )
        busy_ids |= more_ids
        if written or more_ids >= reading.row_versions.keys():
            break
    if busy_ids:
        for number, move in enumerate(moves):
            if move.player_id in busy_ids:
                answers[number] = LATER
    if not written:
        stored.betting.bet_count, stored.betting.totals = before
    if judge.late_verdicts and not stored.archived:
        late = {key: one for key, one in judge.late_verdicts.items() if key[0] not in busy_ids}
        await store.bets.add_late(connection, stored.id, late, reading.now_ms)
    return JudgedBatch(answers, stored.betting, players, known)


def _answers_and_grounds(
    judge: Judge, reading: Reading, moves: Sequence[Move]
) -> tuple[list[Answer], dict[tuple[str, bytes], Grounds]]:
    """A refusal's grounds are taken at once, since the next bet may change the totals."""
    round, players = reading.stored.betting, reading.participants
    answers: list[Answer] = []
    grounds: dict[tuple[str, bytes], Grounds] = {}
    for move in moves:
        answer = judge.judge(move) if move.player_id in players else Refusal.NOT_SIGNED_IN
        answers.append(answer)
        if answer is None or answer is LATER or not isinstance(move, Bet):
            continue
        if (key := (move.player_id, move.bet_id)) in judge.new_verdicts and key not in grounds:
            own = reading.own_limits.get(move.player_id)
            own = own and own.at(reading.now_ms)
            if found := grounds_for(answer, move, round, players[move.player_id], own):
                grounds[key] = found
    return answers, grounds


async def _read(
    connection: Connection, table_id: str, round: int, moves: Sequence[Move]
) -> Reading | None:
    """A player with no account gets an empty one, since its lock keeps their moves in order."""
    player_ids = list({move.player_id: None for move in moves})
    bets = [move for move in moves if isinstance(move, Bet)]
    while reading := await store.bets.read_batch(connection, table_id, round, player_ids, bets):
        missing = [one for one in player_ids if one not in reading.participants]
        if not (new_ids := list(filter(is_players_id, missing))):
            return reading
        await store.accounts.add(connection, new_ids)
    return None


def _sound(moves: Sequence[Move]) -> list[Bet]:
    """The bets that are well formed."""
    bets = (move for move in moves if isinstance(move, Bet))
    return [bet for bet in bets if not flaw_of(bet.bet_id, bet.area, bet.amount)]


def _for_each_bet(moves: Sequence[Move], refusal: Refusal) -> list[Answer]:
    """With no round open, leaving is free."""
    return [refusal if isinstance(move, Bet) else None for move in moves]

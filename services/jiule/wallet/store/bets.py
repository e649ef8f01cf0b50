"""The SQL of bets and their verdicts. The functions that it calls are in `020_batches.sql`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

import asyncpg

from jiule.rules.bets import Bet
from jiule.rules.refusals import MAX_REFUSALS, Refusal
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.arrays import array_literal, bytes_array, text_array
from jiule.runtime.postgres.database import Connection
from jiule.wallet.grounds import Grounds
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.stakes import Account, Participant, Verdict, Verdicts
from jiule.wallet.store.rounds import StoredRound, stored_round

_READ: Final = """SELECT *, jiule_wallet.read_limits($3::text::text[]) FROM jiule_wallet.read_batch(
    $1, $2, $3::text::text[], $4::text::text[], $5::text::bytea[])"""
_WRITE: Final = """SELECT * FROM jiule_wallet.write_batch(
    $1, $2, $3, $4::text::text[], $5::text::xid[], $6, $7::text::text[], $8::text::bytea[],
    $9::text::smallint[], $10::text::bigint[], $11)"""
# In the same statement, so that these rows exist exactly when the moves that they explain do.
_WRITE_AND_EXPLAIN: Final = f"""
    WITH written AS MATERIALIZED ({_WRITE}),
         timed AS (
             INSERT INTO jiule_wallet.exits
             SELECT $1, player_id, $12::bigint FROM written, unnest($6::text[]) AS player_id
             WHERE new_count IS NOT NULL AND player_id <> ALL (busy_ids) ON CONFLICT DO NOTHING),
         explained AS (
             INSERT INTO jiule_wallet.grounds
             SELECT $1, one.*
             FROM written, unnest($13::text[], $14::bytea[], $15::text::bigint[],
                                  $16::text::bigint[], $17::text::bigint[],
                                  $18::text::boolean[]) AS one (player_id)
             WHERE new_count IS NOT NULL AND player_id <> ALL (busy_ids) ON CONFLICT DO NOTHING)
    SELECT * FROM written"""


class Overtaken(Unavailable):
    """The round no longer allows what a batch was judged to do. Nothing was stored."""


@dataclass(frozen=True, slots=True)
class Reading:
    """All that a batch is judged by, as it was at one moment."""

    stored: StoredRound
    now_ms: int
    participants: dict[str, Participant]
    """Those of the players who have an account."""
    row_versions: dict[str, int]
    """Of the accounts to lock. Each changes whenever its account is written."""
    known: Verdicts
    own_limits: dict[str, Limits] = field(default_factory=dict)
    """Of those who have set any."""


async def read_batch(
    connection: Connection, table_id: str, round: int, player_ids: list[str], bets: Sequence[Bet]
) -> Reading | None:
    """Takes no lock. Returns None if the round has not been opened."""
    round_row, now_ms, players, verdicts, limits = await connection.fetch_in_one_trip(
        _READ,
        table_id,
        round,
        text_array(player_ids),
        text_array([bet.player_id for bet in bets]),
        bytes_array([bet.bet_id for bet in bets]),
    )
    if round_row is None:
        return None
    participants, row_versions, known = {}, {}, {}
    for row in players or ():
        number, row_version, balance, held, version, refusals, ran, as_banker, owed, *stakes = row
        player_id = player_ids[number - 1]
        row_versions[player_id] = row_version
        participants[player_id] = Participant(
            Account(balance, held, version), stakes, refusals, ran > 0, as_banker > 0, owed > 0
        )
    own = {one: Limits(*row) for one, row in json.loads(limits).items()} if limits else {}
    for player_id, one in own.items():
        participants[player_id].leeway = one.leeway(now_ms)
    for number, area, amount, refusal in json.loads(verdicts or "[]"):
        bet = bets[number - 1]
        known[bet.player_id, bet.bet_id] = Verdict(area, amount, refusal and Refusal[refusal])
    stored = stored_round(json.loads(round_row))
    return Reading(stored, now_ms, participants, row_versions, known, own)


async def write_batch(
    connection: Connection,
    reading: Reading,
    verdicts: Verdicts,
    runner_ids: list[str],
    grounds: Mapping[tuple[str, bytes], Grounds],
    *,
    all_or_nothing: bool,
) -> tuple[set[str], bool]:
    """Returns the players who were busy, and whether the others' moves were stored.

    Brings the reading's totals up to date. Raises Overtaken.
    """
    betting, query = reading.stored.betting, _WRITE
    refusals = [verdict.refusal and verdict.refusal.name for verdict in verdicts.values()]
    arguments: list[object] = [
        reading.stored.id,
        betting.state.value,
        all_or_nothing,
        text_array(reading.row_versions),
        array_literal(list(reading.row_versions.values())),
        runner_ids,
        text_array([player_id for player_id, _ in verdicts]),
        bytes_array([bet_id for _, bet_id in verdicts]),
        array_literal([verdict.area for verdict in verdicts.values()]),
        array_literal([verdict.amount for verdict in verdicts.values()]),
        # unnest() pads an empty list with nulls.
        refusals if any(refusals) else [],
    ]
    if grounds or runner_ids:
        query = _WRITE_AND_EXPLAIN
        arguments += reading.now_ms, [key[0] for key in grounds], [key[1] for key in grounds]
        for name in Grounds._fields:
            arguments.append(array_literal([getattr(one, name) for one in grounds.values()]))
    try:
        busy_ids, bet_count, totals = await connection.fetch_in_one_trip(query, *arguments)
    except (asyncpg.SerializationError, asyncpg.LockNotAvailableError) as error:
        raise Overtaken(f"PostgreSQL: {error}") from None
    if bet_count is not None:
        betting.bet_count, betting.totals = bet_count, totals
    return set(busy_ids), bet_count is not None


async def add_late(connection: Connection, round_id: int, verdicts: Verdicts, at_ms: int) -> None:
    """Takes no lock that the close or a payment could want."""
    await connection.fetch_in_one_trip(
        """WITH added AS (
               INSERT INTO jiule_wallet.late_bets
               SELECT $1, *, $7::bigint
               FROM unnest($2::text[], $3::bytea[], $4::smallint[], $5::bigint[], $6::text[])
               ORDER BY 2, 3
               ON CONFLICT DO NOTHING)
           SELECT true""",
        round_id,
        [player_id for player_id, _ in verdicts],
        [bet_id for _, bet_id in verdicts],
        [verdict.area for verdict in verdicts.values()],
        [verdict.amount for verdict in verdicts.values()],
        [verdict.refusal and verdict.refusal.name for verdict in verdicts.values()],
        at_ms,
    )


async def archived_verdicts(
    connection: Connection, round_id: int, bets: Sequence[Bet]
) -> Verdicts | None:
    """Those of the bets that were accepted, or None if the archive kept no fingerprints."""
    query = "SELECT true FROM jiule_wallet.archived_bets WHERE round_id = $1"
    if not await connection.fetchval(query, round_id):
        return None
    rows = await connection.fetch(
        """SELECT * FROM unnest($2::text[], $3::bytea[], $4::smallint[], $5::bigint[])
                         AS asked (player_id, bet_id, area, amount)
           WHERE jiule_wallet.fingerprint(player_id, bet_id, area, amount) IN (
               SELECT unnest(fingerprints) FROM jiule_wallet.archived_bets WHERE round_id = $1)
               -- This makes it a hashed set, and not a join.
               IS TRUE""",
        round_id,
        *_columns_of_bets(bets),
    )
    return {(row[0], row[1]): Verdict(row["area"], row["amount"], None) for row in rows}


async def add_early_refusals(
    connection: Connection, table_id: str, round: int, bets: Sequence[Bet], refusal: Refusal
) -> None:
    """Keeps only each player's newest, since some are for rounds that will never open."""
    await connection.execute(
        """INSERT INTO jiule_wallet.early_refusals
           SELECT $1, $2, *, $7::text
           FROM unnest($3::text[], $4::bytea[], $5::smallint[], $6::bigint[])
           ON CONFLICT DO NOTHING""",
        table_id,
        round,
        *_columns_of_bets(bets),
        refusal.name,
    )
    await connection.execute(
        """DELETE FROM jiule_wallet.early_refusals AS old
           USING unnest($1::text[]) AS player (id),
                 LATERAL (SELECT id FROM jiule_wallet.early_refusals WHERE player_id = player.id
                          ORDER BY id DESC OFFSET $2 LIMIT 1) AS first_too_old
           WHERE old.player_id = player.id AND old.id <= first_too_old.id""",
        list({bet.player_id for bet in bets}),
        MAX_REFUSALS,
    )


async def adopt_early_refusals(connection: Connection, stored: StoredRound) -> None:
    """Makes them verdicts of the round that has just opened."""
    await connection.execute(
        """WITH early AS (
               DELETE FROM jiule_wallet.early_refusals
               WHERE table_id = $2 AND round <= $3 RETURNING *),
           verdicts AS (
               INSERT INTO jiule_wallet.bets (round_id, player_id, bet_id, area, amount,
                                              refusal, judged_at_ms)
               SELECT $1, player_id, bet_id, area, amount, refusal, judged_at_ms
               FROM early WHERE round = $3 RETURNING player_id)
           INSERT INTO jiule_wallet.stakes (round_id, player_id, refusals)
           SELECT $1, player_id, count(*) FROM verdicts GROUP BY player_id
           ON CONFLICT (round_id, player_id) DO UPDATE SET refusals = excluded.refusals""",
        stored.id,
        stored.table_id,
        stored.round,
    )


def _columns_of_bets(bets: Sequence[Bet]) -> list[list[object]]:
    return [[getattr(bet, name) for bet in bets] for name in Bet._fields]

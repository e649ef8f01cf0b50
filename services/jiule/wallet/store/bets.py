"""The SQL of bets and their verdicts, and of each participant's stakes.

Arrays are passed as `(SELECT $1)` to hide their size from the planner, which then probes an index
for each row. Shown a few hundred rows, it would scan every account instead.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Final

from asyncpg import Record

from jiule.rules.bets import Bet
from jiule.rules.refusals import Refusal
from jiule.runtime.postgres.arrays import array_literal
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import game_pb2
from jiule.wallet.stakes import MAX_REFUSALS, Account, Participant, Verdict, Verdicts
from jiule.wallet.store.accounts import columns_of
from jiule.wallet.store.rounds import StoredRound

# Release 0.1.0 fails on a refusal that it does not know. A newer one is therefore stored in
# `later_refusal`, and `refusal` holds a stand-in.
_LATER: Final = {one for one, number in REFUSALS.items() if number > game_pb2.REFUSAL_SUSPENDED}
_STAND_IN: Final = Refusal.NOT_ENOUGH_COINS

# One statement, since each costs two round trips while the next batch waits.
_SAVE_BATCH: Final = """
    WITH round AS (
        UPDATE jiule_wallet.rounds SET state = $2, bet_count = $3, totals = $4 WHERE id = $1),
    accounts AS (
        UPDATE jiule_wallet.accounts
        SET balance = new.balance, held = new.held, version = new.version
        FROM unnest((SELECT $5::text[]), (SELECT $6::text::bigint[]),
                    (SELECT $7::text::bigint[]), (SELECT $8::text::bigint[]))
             AS new (id, balance, held, version)
        WHERE accounts.id = new.id),
    stakes AS (
        INSERT INTO jiule_wallet.stakes (round_id, player_id, refusals, ran_away,
                                         shun, tian, dao, bridge, shun_corner, dao_corner)
        SELECT $1, * FROM unnest(
            $5, $9::text::integer[], $10::text::boolean[],
            $11::text::bigint[], $12::text::bigint[], $13::text::bigint[],
            $14::text::bigint[], $15::text::bigint[], $16::text::bigint[])
        ON CONFLICT (round_id, player_id) DO UPDATE
        SET refusals = excluded.refusals, ran_away = excluded.ran_away,
            shun = excluded.shun, tian = excluded.tian, dao = excluded.dao,
            bridge = excluded.bridge, shun_corner = excluded.shun_corner,
            dao_corner = excluded.dao_corner)
    INSERT INTO jiule_wallet.bets (round_id, player_id, bet_id, area, amount, position,
                                   refusal, later_refusal)
    SELECT $1, * FROM unnest(
        $17::text[], $18::bytea[], $19::text::smallint[], $20::text::bigint[], $21::text::bigint[],
        $22::text[], $23::text[])"""


def refusal_in(row: Record) -> Refusal | None:
    """Of a row of `bets`. A refusal that only a later release knows is read as its stand-in."""
    if row["refusal"] is None:
        return None
    return Refusal.__members__.get(row["later_refusal"]) or Refusal[row["refusal"]]


def _names_of(refusals: Sequence[Refusal | None]) -> tuple[list[str | None], list[str | None]]:
    """The columns `refusal` and `later_refusal`."""
    return (
        [one and (_STAND_IN if one in _LATER else one).name for one in refusals],
        [one.name if one and one in _LATER else None for one in refusals],
    )


async def lock_participants(
    connection: Connection, round_id: int, player_ids: Collection[str]
) -> dict[str, Participant]:
    """Those of the players who have an account."""
    # LIMIT keeps each lookup an index probe, though the statistics never know the newest round.
    rows = await connection.fetch(
        """SELECT id, balance, held, version, refusals, ran_away,
                  id IN (SELECT banker_id FROM jiule_wallet.banks WHERE banks.ran_away) IS TRUE,
                  shun, tian, dao, bridge, shun_corner, dao_corner
           FROM (SELECT * FROM jiule_wallet.accounts WHERE id = ANY((SELECT $2::text[])::text[])
                 ORDER BY id FOR NO KEY UPDATE) AS locked
           LEFT JOIN LATERAL (SELECT * FROM jiule_wallet.stakes
                              WHERE round_id = $1 AND player_id = id LIMIT 1) AS own ON true""",
        round_id,
        list(player_ids),
    )
    found = {}
    for player_id, balance, held, version, refusals, ran_away, as_banker, *stakes in rows:
        account = Account(balance, held, version)
        one = found[player_id] = Participant(account, ran_away_as_banker=as_banker)
        if refusals is not None:
            one.stakes, one.refusals, one.ran_away = stakes, refusals, ran_away
    return found


async def lock_all_participants(connection: Connection, round_id: int) -> dict[str, Participant]:
    rows = await connection.fetch(
        """SELECT id, balance, held, version, ran_away,
                  shun, tian, dao, bridge, shun_corner, dao_corner
           FROM jiule_wallet.stakes JOIN jiule_wallet.accounts ON id = player_id
           WHERE round_id = $1 ORDER BY id FOR NO KEY UPDATE OF accounts""",
        round_id,
    )
    return {
        player_id: Participant(Account(balance, held, version), stakes, ran_away=ran_away)
        for player_id, balance, held, version, ran_away, *stakes in rows
    }


async def known_verdicts(connection: Connection, round_id: int, bets: Sequence[Bet]) -> Verdicts:
    rows = await connection.fetch(
        """SELECT stored.*
           FROM unnest($2::text[], $3::bytea[]) AS asked (player_id, bet_id),
           LATERAL (SELECT * FROM jiule_wallet.bets
                    WHERE round_id = $1 AND player_id = asked.player_id AND bet_id = asked.bet_id
                    LIMIT 1) AS stored""",
        round_id,
        [bet.player_id for bet in bets],
        [bet.bet_id for bet in bets],
    )
    return {
        (row["player_id"], row["bet_id"]): Verdict(
            row["area"], row["amount"], refusal_in(row), row["position"]
        )
        for row in rows
    }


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
               SELECT unnest(fingerprints) FROM jiule_wallet.archived_bets WHERE round_id = $1)""",
        round_id,
        *_columns_of_bets(bets),
    )
    return {(row[0], row[1]): Verdict(row["area"], row["amount"], None, None) for row in rows}


async def save_batch(
    connection: Connection,
    stored: StoredRound,
    participants: Mapping[str, Participant],
    verdicts: Verdicts,
) -> None:
    """Writes the round's totals, the participants with their accounts, and the verdicts."""
    players = participants.values()
    await connection.execute(
        _SAVE_BATCH,
        stored.id,
        stored.betting.state.value,
        stored.betting.bet_count,
        stored.betting.totals,
        list(participants),
        *columns_of([one.account for one in players]),
        array_literal([one.refusals for one in players]),
        array_literal([one.ran_away for one in players]),
        *map(array_literal, zip(*(one.stakes for one in players), strict=True)),
        [player_id for player_id, _ in verdicts],
        [bet_id for _, bet_id in verdicts],
        array_literal([verdict.area for verdict in verdicts.values()]),
        array_literal([verdict.amount for verdict in verdicts.values()]),
        array_literal([verdict.position for verdict in verdicts.values()]),
        *_names_of([verdict.refusal for verdict in verdicts.values()]),
    )


async def add_early_refusals(
    connection: Connection, table_id: str, round: int, bets: Sequence[Bet], refusal: Refusal
) -> None:
    """Keeps only each player's newest, since some are for rounds that will never open."""
    await connection.execute(
        """INSERT INTO jiule_wallet.early_refusals
           SELECT $1, $2, * FROM unnest($3::text[], $4::bytea[], $5::smallint[], $6::bigint[],
                                        $7::text[], $8::text[])
           ON CONFLICT DO NOTHING""",
        table_id,
        round,
        *_columns_of_bets(bets),
        *_names_of([refusal] * len(bets)),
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
                                              refusal, later_refusal)
               SELECT $1, player_id, bet_id, area, amount, refusal, later_refusal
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

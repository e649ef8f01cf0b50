"""The SQL of a round. Locks are taken in one order: table, round, accounts by id, seat."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from asyncpg import Record

from jiule.rules.areas import AREAS, AreaResult
from jiule.rules.bets import Bet
from jiule.rules.refusals import Refusal
from jiule.runtime.postgres.database import Connection, column, fetch_one, numbers
from jiule.wallet.settlement import Settlement
from jiule.wallet.stakes import Account, Book, Part, RoundState, Verdict, Verdicts

SCHEMA: Final = "jiule_wallet"
AREA_COLUMNS: Final = ", ".join(area.key for area in AREAS)

# One statement, since each costs two round trips while the next batch waits.
_SAVE_BATCH: Final = f"""
    WITH accounts AS (
        UPDATE jiule_wallet.accounts
        SET balance = new.balance, held = new.held, version = new.version
        FROM unnest({column(1, "text")}, {", ".join(column(n, "bigint") for n in (2, 3, 4))})
             AS new (id, balance, held, version)
        WHERE accounts.id = new.id),
    stakes AS (
        INSERT INTO jiule_wallet.stakes
        SELECT $5, * FROM unnest(
            {column(1, "text")}, {", ".join(column(n, "bigint") for n in range(6, 12))},
            {column(12, "integer")}, {column(13, "boolean")})
        ON CONFLICT (round_id, player_id) DO UPDATE
        SET {", ".join(f"{area.key} = excluded.{area.key}" for area in AREAS)},
            refusals = excluded.refusals, ran_away = excluded.ran_away),
    bets AS (
        INSERT INTO jiule_wallet.bets
        SELECT $5, * FROM unnest(
            {column(14, "text")}, {column(15, "bytea")}, {column(16, "smallint")},
            {column(17, "bigint")}, {column(18, "bigint")}, {column(19, "text")}))
    UPDATE jiule_wallet.rounds SET state = $20, bet_count = $21, totals = $22 WHERE id = $5"""


@dataclass(frozen=True, slots=True)
class StoredRound:
    id: int
    table_id: str
    round: int
    book: Book
    results: tuple[AreaResult, ...] | None
    banker_net: int
    winners: list[tuple[str, int]]


def _stored_round(row: Record) -> StoredRound:
    book = Book(
        banker_id=row["banker_id"],
        frozen=row["frozen"],
        minimum_bet=row["minimum_bet"],
        player_limit=row["player_limit"],
        area_limit=row["area_limit"],
        closes_at_ms=row["closes_at_ms"],
        state=RoundState(row["state"]),
        bet_count=row["bet_count"],
        totals=row["totals"],
    )
    return StoredRound(
        id=row["id"],
        table_id=row["table_id"],
        round=row["round"],
        book=book,
        results=row["results"] and tuple(map(AreaResult, row["results"])),
        banker_net=row["banker_net"] or 0,
        winners=list(zip(row["winner_ids"] or (), row["winner_nets"] or (), strict=True)),
    )


async def now_ms(connection: Connection) -> int:
    """The database's clock: the one that closes betting."""
    return int(await connection.fetchval("SELECT jiule_wallet.now_ms()"))


async def lock_table(connection: Connection, table_id: str) -> Record:
    """Puts a table's seating, opening and retiring in one order, and returns its seat."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 1))", table_id)
    await connection.execute(
        "INSERT INTO jiule_wallet.seats (table_id) VALUES ($1) ON CONFLICT DO NOTHING", table_id
    )
    return await fetch_one(
        connection, "SELECT * FROM jiule_wallet.seats WHERE table_id = $1", table_id
    )


async def free_to_bank(
    connection: Connection, table_id: str, player_ids: Sequence[str], banker_minimum: int
) -> set[str]:
    rows = await connection.fetch(
        """SELECT id FROM jiule_wallet.accounts
           WHERE id = ANY($2::text[]) AND balance - held >= $3
             AND NOT EXISTS (SELECT FROM jiule_wallet.seats
                             WHERE player_id = id AND (fled OR table_id <> $1))""",
        table_id,
        player_ids,
        banker_minimum,
    )
    return {row["id"] for row in rows}


async def save_seat(
    connection: Connection, table_id: str, turn: int, player_id: str | None
) -> None:
    await connection.execute(
        """UPDATE jiule_wallet.seats
           SET turn = $2, player_id = $3, fled = fled AND player_id IS NOT DISTINCT FROM $3
           WHERE table_id = $1""",
        table_id,
        turn,
        player_id,
    )


async def mark_fled(connection: Connection, table_id: str, player_id: str) -> None:
    await connection.execute(
        "UPDATE jiule_wallet.seats SET fled = true WHERE table_id = $1 AND player_id = $2",
        table_id,
        player_id,
    )


async def mark_retired(connection: Connection, table_id: str) -> None:
    await connection.execute(
        "UPDATE jiule_wallet.seats SET retired = true WHERE table_id = $1", table_id
    )


async def unsettled_round(connection: Connection, table_id: str) -> int | None:
    round: int | None = await connection.fetchval(
        "SELECT round FROM jiule_wallet.rounds WHERE table_id = $1 AND settled_at_ms IS NULL",
        table_id,
    )
    return round


async def lock_round(connection: Connection, table_id: str, round: int) -> StoredRound | None:
    # A write, not only a lock: even a repeat's commit must wait for a synchronous standby, or it
    # could confirm something that only a doomed primary has.
    row = await connection.fetchrow(
        """UPDATE jiule_wallet.rounds SET state = state
           WHERE table_id = $1 AND round = $2 RETURNING *""",
        table_id,
        round,
    )
    return None if row is None else _stored_round(row)


async def add_round(connection: Connection, table_id: str, round: int, book: Book) -> None:
    await connection.execute(
        """WITH added AS (
               INSERT INTO jiule_wallet.rounds (table_id, round, banker_id, frozen, minimum_bet,
                                                player_limit, area_limit, closes_at_ms)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id, banker_id)
           INSERT INTO jiule_wallet.stakes (round_id, player_id)
           SELECT id, banker_id FROM added WHERE banker_id IS NOT NULL""",
        table_id,
        round,
        book.banker_id,
        book.frozen,
        book.minimum_bet,
        book.player_limit,
        book.area_limit,
        book.closes_at_ms,
    )


async def save_book(connection: Connection, stored: StoredRound) -> None:
    await connection.execute(
        "UPDATE jiule_wallet.rounds SET state = $2, bet_count = $3, totals = $4 WHERE id = $1",
        stored.id,
        stored.book.state.value,
        stored.book.bet_count,
        stored.book.totals,
    )


async def lock_parts(
    connection: Connection, round_id: int, player_ids: Collection[str]
) -> dict[str, Part]:
    # LIMIT keeps each lookup an index probe, though the statistics never know the newest round.
    rows = await connection.fetch(
        f"""SELECT id, balance, held, version, refusals, ran_away,
                   id IN (SELECT player_id FROM jiule_wallet.seats WHERE fled) IS TRUE,
                   {AREA_COLUMNS}
            FROM (SELECT * FROM jiule_wallet.accounts WHERE id = ANY({column(2, "text")})
                  ORDER BY id FOR NO KEY UPDATE) AS locked
            LEFT JOIN LATERAL (SELECT * FROM jiule_wallet.stakes
                               WHERE round_id = $1 AND player_id = id LIMIT 1) AS own ON true""",
        round_id,
        list(player_ids),
    )
    parts = {}
    for player_id, balance, held, version, refusals, ran_away, fled, *stakes in rows:
        part = parts[player_id] = Part(Account(balance, held, version), fled_a_bank=fled)
        if refusals is not None:
            part.stakes, part.refusals, part.ran_away = stakes, refusals, ran_away
    return parts


async def lock_all_parts(connection: Connection, round_id: int) -> dict[str, Part]:
    rows = await connection.fetch(
        f"""SELECT id, balance, held, version, ran_away, {AREA_COLUMNS}
            FROM jiule_wallet.stakes JOIN jiule_wallet.accounts ON id = player_id
            WHERE round_id = $1 ORDER BY id FOR NO KEY UPDATE OF accounts""",
        round_id,
    )
    return {
        player_id: Part(Account(balance, held, version), stakes, ran_away=ran_away)
        for player_id, balance, held, version, ran_away, *stakes in rows
    }


async def known_verdicts(connection: Connection, round_id: int, bets: Sequence[Bet]) -> Verdicts:
    rows = await connection.fetch(
        """SELECT asked.player_id, asked.bet_id, area, amount, refusal, position
           FROM unnest($2::text[], $3::bytea[]) AS asked (player_id, bet_id),
           LATERAL (SELECT * FROM jiule_wallet.bets
                    WHERE round_id = $1 AND player_id = asked.player_id AND bet_id = asked.bet_id
                    LIMIT 1) AS stored""",
        round_id,
        [bet.player_id for bet in bets],
        [bet.bet_id for bet in bets],
    )
    return {
        (player_id, bet_id): Verdict(area, amount, Refusal[refusal] if refusal else None, position)
        for player_id, bet_id, area, amount, refusal, position in rows
    }


def account_columns(accounts: Collection[Account]) -> tuple[str, str, str]:
    """Their balances, held coins and versions."""
    return (
        numbers([account.balance for account in accounts]),
        numbers([account.held for account in accounts]),
        numbers([account.version for account in accounts]),
    )


async def save_batch(
    connection: Connection, stored: StoredRound, parts: Mapping[str, Part], verdicts: Verdicts
) -> None:
    """Writes the book, the parts with their accounts, and the verdicts."""
    await connection.execute(
        _SAVE_BATCH,
        list(parts),
        *account_columns([part.account for part in parts.values()]),
        stored.id,
        *map(numbers, zip(*(part.stakes for part in parts.values()), strict=True)),
        numbers([part.refusals for part in parts.values()]),
        numbers([part.ran_away for part in parts.values()]),
        [player_id for player_id, _ in verdicts],
        [bet_id for _, bet_id in verdicts],
        numbers([verdict.area for verdict in verdicts.values()]),
        numbers([verdict.amount for verdict in verdicts.values()]),
        numbers([verdict.position for verdict in verdicts.values()]),
        [verdict.refusal and verdict.refusal.name for verdict in verdicts.values()],
        stored.book.state.value,
        stored.book.bet_count,
        stored.book.totals,
    )


async def accepted_bets(connection: Connection, round_id: int) -> list[Record]:
    """The bet id, area and amount of each, in the order in which they were accepted."""
    return await connection.fetch(
        """SELECT bet_id, area, amount FROM jiule_wallet.bets
           WHERE round_id = $1 AND position IS NOT NULL ORDER BY position""",
        round_id,
    )


async def finish_round(
    connection: Connection,
    stored: StoredRound,
    results: Sequence[AreaResult] | None,
    settlement: Settlement,
) -> int:
    """Returns the time of the settlement."""
    row = await fetch_one(
        connection,
        """UPDATE jiule_wallet.rounds
           SET state = $2, results = $3, banker_net = $4, winner_ids = $5, winner_nets = $6,
               forfeited = $7, settled_at_ms = jiule_wallet.now_ms()
           WHERE id = $1 RETURNING settled_at_ms""",
        stored.id,
        (RoundState.SETTLED if results else RoundState.RETURNED).value,
        results,
        settlement.banker_net,
        [player_id for player_id, _ in settlement.winners],
        [net for _, net in settlement.winners],
        settlement.forfeited,
    )
    return int(row["settled_at_ms"])

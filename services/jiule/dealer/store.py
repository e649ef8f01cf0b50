"""The dealer's SQL."""

from collections.abc import Mapping
from dataclasses import dataclass

from jiule.fairness.commitment import ClosedBets, Commitment, Seal, Terms
from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.database import Connection, fetch_one


@dataclass(frozen=True, slots=True)
class StoredRound:
    commitment: Commitment
    encrypted_seed: bytes
    sealed: tuple[ClosedBets, Seal] | None
    proof: str | None


async def lock_table(connection: Connection, table_id: str) -> None:
    """Puts all that the dealer does at a table in one order."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 2))", table_id)


async def lock_round(connection: Connection, table_id: str, round: int) -> StoredRound | None:
    await lock_table(connection, table_id)
    row = await fetch_one(
        connection,
        """SELECT * FROM (SELECT EXISTS (SELECT FROM jiule_dealer.retired_tables
                                         WHERE table_id = $1) AS is_retired) AS own
           LEFT JOIN jiule_dealer.rounds ON table_id = $1 AND round = $2""",
        table_id,
        round,
    )
    if row["is_retired"]:
        raise Conflict("the table is retired")
    if row["round"] is None:
        return None
    terms = Terms(**{name: row[name] for name in Terms.__dataclass_fields__})
    commitment = Commitment(
        terms, row["seed_hash"], row["commitment"], row["signature"], row["dealer_key"]
    )
    sealed = None
    if row["seal"]:
        bets = ClosedBets(row["bet_count"], tuple(row["totals"]), row["bets_root"])
        sealed = bets, Seal(row["seal"], row["seal_signature"])
    return StoredRound(commitment, row["encrypted_seed"], sealed, row["proof"])


async def neighbours(
    connection: Connection, table_id: str, round: int
) -> tuple[bytes | None, bool]:
    """The seal of the round before, and whether there is a later one."""
    seal, has_later_round = await fetch_one(
        connection,
        """SELECT (SELECT seal FROM jiule_dealer.rounds
                   WHERE table_id = $1 AND round = $2::bigint - 1),
                  EXISTS (SELECT FROM jiule_dealer.rounds WHERE table_id = $1 AND round > $2)""",
        table_id,
        round,
    )
    return seal, has_later_round


async def add_round(connection: Connection, commitment: Commitment, encrypted_seed: bytes) -> None:
    terms = commitment.terms
    await connection.execute(
        """WITH key AS (INSERT INTO jiule_dealer.keys VALUES ($11) ON CONFLICT DO NOTHING)
           INSERT INTO jiule_dealer.rounds
           VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)""",
        terms.table_id,
        terms.round,
        terms.ace_points,
        terms.closes_at_ms,
        terms.previous,
        terms.beacon_chain,
        terms.beacon_round,
        commitment.seed_hash,
        commitment.commitment,
        commitment.signature,
        commitment.dealer_key,
        encrypted_seed,
    )


async def save(connection: Connection, stored: StoredRound) -> None:
    """Its seal and proof. A repeat writes them too, and so waits for a synchronous standby."""
    terms, (bets, seal) = stored.commitment.terms, stored.sealed or (None, None)
    await connection.execute(
        """UPDATE jiule_dealer.rounds
           SET bet_count = $3, totals = $4, bets_root = $5, seal = $6, seal_signature = $7,
               proof = $8
           WHERE table_id = $1 AND round = $2""",
        terms.table_id,
        terms.round,
        *((bets.bet_count, bets.totals, bets.bets_root) if bets else [None] * 3),
        *((seal.seal, seal.signature) if seal else [None] * 2),
        stored.proof,
    )


async def used_keys(connection: Connection) -> list[bytes]:
    rows = await connection.fetch("SELECT * FROM jiule_dealer.keys ORDER BY first_used_at DESC")
    return [row["public_key"] for row in rows]


async def retire_table(connection: Connection, table_id: str) -> None:
    await lock_table(connection, table_id)
    await connection.execute(
        "INSERT INTO jiule_dealer.retired_tables VALUES ($1) ON CONFLICT DO NOTHING", table_id
    )


async def drop_rounds(connection: Connection, through: Mapping[str, int]) -> None:
    """By table. The last of them stays, for the audit to see that the next follows its seal."""
    await connection.execute("SET LOCAL jiule.archiving = 'on'")
    await connection.executemany(
        "DELETE FROM jiule_dealer.rounds WHERE table_id = $1 AND round < $2", through.items()
    )

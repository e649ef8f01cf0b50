"""The SQL of paying a round: who takes part in it, and the chunks that they are paid in."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from asyncpg import Record

from jiule.runtime.postgres.arrays import text_array
from jiule.runtime.postgres.database import Connection
from jiule.wallet.settlement import Winners
from jiule.wallet.stakes import Account, Participant

_STAKES: Final = "shun, tian, dao, bridge, shun_corner, dao_corner"
_BETTORS: Final = f"jiule_wallet.stakes WHERE round_id = $1 AND greatest({_STAKES}) > 0"


class Chunk(NamedTuple):
    number: int
    first_id: str | None
    """None in the last chunk, which is the banker's."""
    last_id: str | None
    paid: bool = False
    left_over: Sequence[str] = ()
    winners: Winners = ()


async def bettor_ids(connection: Connection, round_id: int, most: int | None = None) -> list[str]:
    query = f"SELECT array(SELECT player_id FROM {_BETTORS} LIMIT $2)"
    ids: list[str] = await connection.fetchval(query, round_id, most)
    return ids


async def lock_chunk(
    connection: Connection, round_id: int, chunk: Chunk
) -> tuple[dict[str, Participant], list[str]]:
    """As `lock_free`, for all the bettors of a chunk. Also returns those who were locked."""
    rows = await connection.fetch(
        f"""SELECT player_id, balance, held, version, ran_away, {_STAKES}
            FROM (SELECT * FROM {_BETTORS} AND player_id BETWEEN $2 AND $3) AS own
            LEFT JOIN LATERAL (SELECT balance, held, version FROM jiule_wallet.accounts
                               WHERE id = player_id
                               LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) AS account ON true""",
        round_id,
        chunk.first_id,
        chunk.last_id,
    )
    free = _participants(rows)
    return free, [row[0] for row in rows if row[0] not in free] if len(free) < len(rows) else []


async def lock_free(
    connection: Connection, round_id: int, player_ids: Sequence[str]
) -> dict[str, Participant]:
    """Locks those of the players whose accounts nobody else has locked. It never waits."""
    # Each LIMIT keeps a lookup an index probe, though the statistics never know the newest round.
    rows = await connection.fetch(
        f"""SELECT id, balance, held, version, ran_away, {_STAKES}
            FROM unnest($2::text::text[]) AS asked (id),
            LATERAL (SELECT balance, held, version FROM jiule_wallet.accounts WHERE id = asked.id
                     LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) AS account,
            LATERAL (SELECT * FROM jiule_wallet.stakes
                     WHERE round_id = $1 AND player_id = asked.id LIMIT 1) AS own""",
        round_id,
        text_array(player_ids),
    )
    return _participants(rows)


def _participants(rows: list[Record]) -> dict[str, Participant]:
    return {
        player_id: Participant(Account(balance, held, version), stakes, ran_away=ran_away)
        for player_id, balance, held, version, ran_away, *stakes in rows
        if balance is not None
    }


async def runners_stakes(connection: Connection, round_id: int) -> list[int]:
    """What those who ran away had staked, by area."""
    sums = ", ".join(f"coalesce(sum({area}), 0)::bigint" for area in _STAKES.split(", "))
    stakes: list[int] = await connection.fetchval(
        f"SELECT ARRAY[{sums}] FROM jiule_wallet.stakes WHERE round_id = $1 AND ran_away", round_id
    )
    return stakes


async def plan(connection: Connection, round_id: int, size: int) -> None:
    """Splits the bettors into chunks of that size, by their ids, and adds the last chunk."""
    await connection.execute(
        f"""WITH ranges AS (
                SELECT chunk, min(player_id), max(player_id)
                FROM (SELECT player_id, (row_number() OVER (ORDER BY player_id) - 1) / $2 AS chunk
                      FROM {_BETTORS}) AS numbered
                GROUP BY chunk)
            INSERT INTO jiule_wallet.chunks (round_id, chunk, first_id, last_id)
            SELECT $1, * FROM ranges UNION ALL SELECT $1, count(*), NULL, NULL FROM ranges""",
        round_id,
        size,
    )


async def chunks(connection: Connection, round_id: int) -> list[Chunk]:
    """In order. A round that has no plan has none."""
    rows = await connection.fetch(
        """SELECT chunk, first_id, last_id, paid_at_ms IS NOT NULL, left_over,
                  winner_ids, winner_nets
           FROM jiule_wallet.chunks WHERE round_id = $1 ORDER BY chunk""",
        round_id,
    )
    return [Chunk._make([*row, list(zip(ids, nets, strict=True))]) for *row, ids, nets in rows]


async def claim(connection: Connection, round_id: int, after: int) -> Chunk | None:
    """Locks the next chunk of bettors that is unpaid, and that nobody else is paying."""
    row = await connection.fetchrow(
        """SELECT chunk, first_id, last_id FROM jiule_wallet.chunks
           WHERE round_id = $1 AND chunk > $2 AND first_id IS NOT NULL AND paid_at_ms IS NULL
           ORDER BY chunk LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED""",
        round_id,
        after,
    )
    return None if row is None else Chunk(*row)


async def mark_paid(
    connection: Connection,
    round_id: int,
    number: int,
    left_over: Sequence[str] = (),
    winners: Winners = (),
    released: int = 0,
) -> int:
    """`released` is the sum of the stakes that it paid. Returns the time."""
    paid_at_ms: int = await connection.fetchval(
        """UPDATE jiule_wallet.chunks
           SET paid_at_ms = jiule_wallet.now_ms(), left_over = $3,
               winner_ids = $4, winner_nets = $5, released = $6
           WHERE round_id = $1 AND chunk = $2 RETURNING paid_at_ms""",
        round_id,
        number,
        left_over,
        [player_id for player_id, _ in winners],
        [net for _, net in winners],
        released,
    )
    return paid_at_ms

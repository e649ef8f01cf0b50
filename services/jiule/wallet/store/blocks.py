"""The SQL of the blocks that a round's Merkle tree is built from."""

from collections.abc import Mapping, Sequence
from typing import Final

from asyncpg import Record

from jiule.runtime.postgres.database import Connection

SIZE: Final = 1024
"""Bets in a block. The stored roots depend on it, so it can never change."""


async def bets_in(connection: Connection, round_id: int, blocks: Sequence[int]) -> list[Record]:
    """The position, bet id, area and amount of each, in the order in which they were accepted."""
    return await connection.fetch(
        f"""SELECT position, bet_id, area, amount FROM jiule_wallet.bets
            WHERE round_id = $1 AND position >= $2 AND position / {SIZE} = ANY($3::bigint[])
            ORDER BY position""",
        round_id,
        min(blocks) * SIZE,
        blocks,
    )


async def roots(connection: Connection, round_id: int) -> dict[int, bytes]:
    query = "SELECT block, root FROM jiule_wallet.tree_blocks WHERE round_id = $1"
    return {row["block"]: row["root"] for row in await connection.fetch(query, round_id)}


async def add(connection: Connection, round_id: int, roots: Mapping[int, bytes]) -> None:
    await connection.execute(
        """INSERT INTO jiule_wallet.tree_blocks
           SELECT $1, * FROM unnest($2::integer[], $3::bytea[]) ON CONFLICT DO NOTHING""",
        round_id,
        list(roots),
        list(roots.values()),
    )


async def behind(connection: Connection, fewest: int) -> dict[int, range]:
    """By open round, the full blocks that have no root yet, if there are at least that many."""
    rows = await connection.fetch(
        f"""SELECT id, hashed, bet_count / {SIZE} FROM jiule_wallet.rounds,
                LATERAL (SELECT count(*) AS hashed FROM jiule_wallet.tree_blocks
                         WHERE round_id = id) AS blocks
            WHERE settled_at_ms IS NULL AND state = 'open'
              AND bet_count / {SIZE} >= $1 AND bet_count / {SIZE} >= hashed + $1""",
        fewest,
    )
    return {round_id: range(first, end) for round_id, first, end in rows}

"""The SQL of the blocks that a round's Merkle tree is built from."""

import struct
from collections.abc import Mapping
from typing import Final, TypeAlias

from jiule.runtime.postgres.database import Connection

SIZE: Final = 1024
"""Bets in a block. The stored roots depend on it, so it can never change."""

SealedBet: TypeAlias = tuple[bytes, int, int]
"""Its id, area and amount."""

_BET: Final = struct.Struct(">16shq")


async def bets_in(connection: Connection, round_id: int, positions: range) -> list[SealedBet]:
    """Those at the given positions, in order."""
    runs = await connection.fetch(
        """SELECT first_position, bets FROM jiule_wallet.runs
           WHERE round_id = $1 AND first_position < $3 AND first_position >= coalesce(
               (SELECT max(first_position) FROM jiule_wallet.runs
                WHERE round_id = $1 AND first_position <= $2), 0)
           ORDER BY first_position""",
        round_id,
        positions.start,
        positions.stop,
    )
    bets = [
        bet
        for first, packed in runs
        for position, bet in enumerate(_BET.iter_unpack(packed), first)
        if position in positions
    ]
    if len(bets) == len(positions):
        return bets
    # Bets that release 0.1.0 stored have no runs, so all the round's bets must be searched.
    rows = await connection.fetch(
        """SELECT bet_id, area, amount FROM jiule_wallet.accepted_bets
           WHERE round_id = $1 AND position >= $2 AND position < $3 ORDER BY position""",
        round_id,
        positions.start,
        positions.stop,
    )
    return [(bet_id, area, amount) for bet_id, area, amount in rows]


async def bets_with_players(connection: Connection, round_id: int) -> list[tuple[str, SealedBet]]:
    """All of a round's, in order."""
    rows = await connection.fetch(
        """SELECT player_id, bet_id, area, amount FROM jiule_wallet.accepted_bets
           WHERE round_id = $1 ORDER BY position""",
        round_id,
    )
    return [(player_id, (bet_id, area, amount)) for player_id, bet_id, area, amount in rows]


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


async def behind(connection: Connection) -> dict[int, range]:
    """By open round, the full blocks that have no root yet."""
    rows = await connection.fetch(
        f"""SELECT id, hashed, bet_count / {SIZE} FROM jiule_wallet.rounds,
                LATERAL (SELECT count(*) AS hashed FROM jiule_wallet.tree_blocks
                         WHERE round_id = id) AS blocks
            WHERE settled_at_ms IS NULL AND state = 'open'
              AND bet_count / {SIZE} > 0 AND bet_count / {SIZE} > hashed"""
    )
    return {round_id: range(first, end) for round_id, first, end in rows}

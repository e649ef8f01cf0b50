"""The SQL of what a round came to for each player."""

from collections.abc import Sequence
from typing import Final

from asyncpg import Record

from jiule.books.rounds import round_id_of
from jiule.rules.areas import AREAS, net_of
from jiule.runtime.postgres.database import Connection
from jiule.v1 import game_pb2

RESULTS: Final = """
    SELECT parts.*, balance, held, version
    FROM jiule_wallet.parts JOIN jiule_wallet.accounts ON id = player_id
    WHERE paid_at_ms IS NOT NULL"""


def balance_of(row: Record, frozen: int | None = None) -> game_pb2.Balance:
    held, version = row["held"], row["version"]
    return game_pb2.Balance(
        available=row["balance"] - held, held=held, version=version, frozen=frozen
    )


def stakes_of(row: Record) -> list[int]:
    return [row[area.key] for area in AREAS]


def settled_of(row: Record) -> game_pb2.Settled:
    stakes, results, banked = stakes_of(row), row["results"], row["player_id"] == row["banker_id"]
    net = net_of(stakes, row["ran_away"], results) if results else 0
    return game_pb2.Settled(
        table_id=row["table_id"],
        round=row["round"],
        net=row["banker_net"] if banked else net,
        player_id=row["player_id"],
        stakes=stakes,
        banked=banked,
        ran_away=row["ran_away"],
        returned=results is None,
        balance=balance_of(row),
        settled_at_ms=row["paid_at_ms"],
    )


async def of_round(
    connection: Connection, table_id: str, round: int, player_ids: Sequence[str]
) -> list[game_pb2.Settled]:
    rows = await connection.fetch(
        f"""SELECT own.* FROM (SELECT DISTINCT unnest($2::text[])) AS asked (player),
            LATERAL ({RESULTS} AND round_id = $1 AND player_id = asked.player LIMIT 1) AS own""",
        await round_id_of(connection, table_id, round),
        player_ids,
    )
    return [settled_of(row) for row in rows]

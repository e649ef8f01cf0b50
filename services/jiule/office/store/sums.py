"""The SQL of sums: the books at a glance, each day's totals, and one round's."""

from typing import Any, Final

from jiule.books import faults
from jiule.books.rounds import detailed_round
from jiule.books.totals import ROUND_TOTALS, SUMMED, bounded_sum
from jiule.rules.accounts import FORFEITS, SYSTEM_ACCOUNTS
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.v1 import books_pb2
from jiule.v1 import lookups_pb2 as pb

_AUDIT_PATIENCE_MS: Final = 30 * 60_000
_SUMS: Final = ", ".join(f"{bounded_sum(name)} AS {name}" for name in SUMMED)
_PARTS: Final = f"""(SELECT {ROUND_TOTALS} FROM jiule_wallet.rounds WHERE state = 'settled'
                     UNION ALL SELECT * FROM jiule_wallet.dropped_totals) AS parts"""


async def health(connection: Connection, from_ms: int) -> pb.GetHealthResponse:
    minutes = await connection.fetch(
        f"""SELECT at_ms / 60000 * 60000 AS starts_at_ms, {_SUMS}
            FROM {_PARTS} WHERE at_ms >= $1 GROUP BY 1 ORDER BY 1""",
        from_ms,
    )
    audit = await fetch_one(
        connection,
        """SELECT finished_at_ms, jiule_wallet.now_ms() > next_at_ms + $1 AS overdue
           FROM jiule_wallet.last_audit""",
        _AUDIT_PATIENCE_MS,
    )
    counts = await faults.counts(connection)
    found: dict[str, Any] = {
        "faults": counts.get("open"),
        "examined_faults": counts.get("examined"),
    }
    waiting = "SELECT count(*) FROM jiule_wallet.approvals WHERE state = 'waiting'"
    return pb.GetHealthResponse(
        minutes=[books_pb2.GetTotalsResponse.Period(**row) for row in minutes],
        houses=[
            pb.GetHealthResponse.House(table_id=table_id, coins=coins)
            for table_id, coins in (await houses(connection)).items()
        ],
        audit=pb.GetHealthResponse.Audit(**audit, **found) if audit[0] or found["faults"] else None,
        waiting_approvals=await connection.fetchval(waiting),
    )


async def houses(connection: Connection) -> dict[str, int]:
    """Their coins, by table. A house is funded only when it first banks."""
    rows = await connection.fetch(
        """SELECT substr(id, 7), balance FROM jiule_wallet.accounts
           WHERE id > 'house:' AND id < 'house;' AND version > 0"""
    )
    return {row[0]: row[1] for row in rows}


async def periods(
    connection: Connection, bounds_ms: list[int]
) -> list[books_pb2.GetTotalsResponse.Period]:
    """By when betting closed. The bounds are the start of each, and then the end of the last."""
    rows = await connection.fetch(
        f"""SELECT room_id, ($3::bigint[])[width_bucket(at_ms, $3)] AS starts_at_ms, {_SUMS}
            FROM {_PARTS} WHERE at_ms >= $1 AND at_ms < $2 GROUP BY 1, 2 ORDER BY 2, 1""",
        bounds_ms[0],
        bounds_ms[-1],
        bounds_ms,
    )
    return [books_pb2.GetTotalsResponse.Period(**row) for row in rows]


async def of_round(connection: Connection, table_id: str, round: int) -> pb.SumRoundResponse:
    """`clearing` holds coins only between the chunks of a payment."""
    round_id = await detailed_round(connection, table_id, round)
    sums = await fetch_one(
        connection,
        """SELECT count(*) FILTER (WHERE side = 'won') AS winners,
                  count(*) FILTER (WHERE side = 'lost') AS losers,
                  sum(amount) FILTER (WHERE side = 'won')::bigint AS won,
                  sum(amount) FILTER (WHERE side = 'lost')::bigint AS lost,
                  sum(amount) FILTER (WHERE side = 'banker')::bigint AS banker_net,
                  sum(amount) FILTER (WHERE side = $3)::bigint AS forfeited
           FROM (SELECT amount, CASE WHEN account_id = banker_id THEN 'banker'
                                     WHEN account_id = ANY($2::text[]) THEN account_id
                                     WHEN amount > 0 THEN 'won' ELSE 'lost' END AS side
                 FROM jiule_wallet.rounds
                 JOIN jiule_wallet.transfers ON round_id = rounds.id
                 JOIN jiule_wallet.entries ON transfer_id = transfers.id
                 WHERE rounds.id = $1) AS lines""",
        round_id,
        SYSTEM_ACCOUNTS,
        FORFEITS,
    )
    return pb.SumRoundResponse(**sums)


async def players_of_round(connection: Connection, table_id: str, round: int) -> list[str]:
    """Everybody who banked or bet."""
    query = "SELECT array(SELECT player_id FROM jiule_wallet.parts WHERE round_id = $1)"
    return list(await connection.fetchval(query, await detailed_round(connection, table_id, round)))

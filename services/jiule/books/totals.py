"""The SQL of what rounds add up to, and of where each room's coins are now."""

from typing import Final

from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import NEWEST
from jiule.v1 import books_pb2 as pb

_RELEASED: Final = (
    "(SELECT coalesce(sum(released), 0) FROM jiule_wallet.chunks WHERE round_id = id)"
)
_STAKED: Final = "(SELECT sum(total) FROM unnest(totals) AS total)"

SUMMED: Final = "rounds", "bets", "staked", "banker_net", "house_net", "forfeited"
ROUND_TOTALS: Final = f"""
    closes_at_ms AS at_ms, jiule_wallet.room_of(table_id) AS room_id, 1 AS rounds,
    bet_count AS bets, {_STAKED} AS staked, banker_net,
    CASE WHEN banker_id LIKE 'house:%' THEN banker_net ELSE 0 END AS house_net, forfeited"""
"""A settled round's part in the totals."""


async def coins(connection: Connection) -> list[pb.GetTotalsResponse.Coins]:
    rows = await connection.fetch(
        f"""SELECT jiule_wallet.room_of(table_id) AS room_id, {bounded_sum("staked")} AS staked,
                   {bounded_sum("frozen")} AS frozen, {bounded_sum("house")} AS house_balance
            FROM (SELECT table_id, {_STAKED} - {_RELEASED} AS staked,
                         frozen, 0 AS house
                  FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL
                  UNION ALL
                  SELECT substr(id, 7), 0, 0, balance FROM jiule_wallet.accounts
                  WHERE id > 'house:' AND id < 'house;') AS parts
            GROUP BY 1 ORDER BY 1"""
    )
    return [pb.GetTotalsResponse.Coins(**row) for row in rows]


def bounded_sum(column: str) -> str:
    """Each term fits 53 bits, but thousands of them need not fit 63."""
    return f"greatest(-{NEWEST}, least({NEWEST}, coalesce(sum({column}), 0)))::bigint"

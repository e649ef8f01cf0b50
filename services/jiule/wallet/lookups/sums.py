"""The SQL of the books at a glance, and of one round's sums."""

from typing import Any, Final

from jiule.rules.accounts import FORFEITS, SYSTEM_ACCOUNTS
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.v1 import books_pb2
from jiule.v1 import lookups_pb2 as pb
from jiule.wallet.store import faults
from jiule.wallet.store.history import detailed_round
from jiule.wallet.store.reports import ROUND_TOTALS, SUMMED, bounded_sum

_AUDIT_PATIENCE_MS: Final = 30 * 60_000


async def health(connection: Connection, from_ms: int) -> pb.GetHealthResponse:
    sums = ", ".join(f"{bounded_sum(name)} AS {name}" for name in SUMMED)
    minutes = await connection.fetch(
        f"""SELECT at_ms / 60000 * 60000 AS starts_at_ms, {sums}
            FROM (SELECT {ROUND_TOTALS} FROM jiule_wallet.rounds WHERE state = 'settled'
                  UNION ALL SELECT * FROM jiule_wallet.dropped_totals) AS parts
            WHERE at_ms >= $1 GROUP BY 1 ORDER BY 1""",
        from_ms,
    )
    # A house is funded only when it first banks.
    houses = await connection.fetch(
        """SELECT substr(id, 7) AS table_id, balance AS coins FROM jiule_wallet.accounts
           WHERE id > 'house:' AND id < 'house;' AND version > 0"""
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
        houses=[pb.GetHealthResponse.House(**row) for row in houses],
        audit=pb.GetHealthResponse.Audit(**audit, **found) if audit[0] or found["faults"] else None,
        waiting_approvals=await connection.fetchval(waiting),
    )


async def of_round(connection: Connection, request: pb.SumRoundRequest) -> pb.SumRoundResponse:
    """`clearing` holds coins only between the chunks of a payment."""
    round_id = await detailed_round(connection, request.table_id, request.round)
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
    response = pb.SumRoundResponse(**sums)
    if request.with_player_ids:
        query = "SELECT array(SELECT player_id FROM jiule_wallet.parts WHERE round_id = $1)"
        response.player_ids.extend(await connection.fetchval(query, round_id))
    return response

"""The SQL that gives each transfer its place in the ledger's feed, after its commit."""

from typing import Final

from jiule.runtime.postgres.database import Connection

NUMBERED_AT_ONCE: Final = 10_000


async def is_behind(connection: Connection) -> bool:
    query = "SELECT EXISTS (SELECT FROM jiule_wallet.feed WHERE position IS NULL)"
    return bool(await connection.fetchval(query))


async def extend(connection: Connection) -> int:
    """Numbers the transfers that have committed, one replica at a time. Says how many."""
    status = await connection.execute(
        f"""SELECT pg_advisory_xact_lock(hashtextextended('feed', 3));
            WITH new AS MATERIALIZED (
                SELECT array(SELECT transfer_id FROM jiule_wallet.feed WHERE position IS NULL
                             ORDER BY transfer_id LIMIT {NUMBERED_AT_ONCE}) AS ids,
                       coalesce((SELECT max(position) FROM jiule_wallet.feed), 0) AS last)
            -- With no join, for which the statistics of a young ledger would give a slow plan.
            UPDATE jiule_wallet.feed
            SET position = (SELECT last FROM new) + width_bucket(transfer_id, (SELECT ids FROM new))
            WHERE transfer_id = ANY ((SELECT ids FROM new)::bigint[])"""
    )
    return int(status.split()[-1])

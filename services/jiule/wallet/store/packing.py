"""The SQL that keeps archived lines in packs, for a while."""

import gzip
from collections.abc import Sequence
from typing import Final

from jiule.books.feed import TRANSFERS, dated_line_of
from jiule.books.packs import RUNS_IN_A_MS
from jiule.rules.days import DAY_MS
from jiule.runtime.postgres.database import Connection
from jiule.v1 import books_pb2 as pb

KEPT_DAYS: Final = 30

_LINES_IN_A_PACK: Final = 5000


async def add(connection: Connection, round_ids: Sequence[int]) -> None:
    """Packs those rounds' lines, which must all have their positions."""
    rows = await connection.fetch(
        f"""SELECT * FROM {TRANSFERS} JOIN jiule_wallet.entries USING (transfer_id)
            WHERE round_id = ANY($1::bigint[]) ORDER BY position, account_id""",
        round_ids,
    )
    # Somebody may have taken a transfer out of the feed.
    entries = await connection.fetchval(
        """SELECT count(*) FROM jiule_wallet.transfers JOIN jiule_wallet.entries ON transfer_id = id
           WHERE round_id = ANY($1::bigint[])""",
        round_ids,
    )
    run = await connection.fetchval("SELECT jiule_wallet.next_run()")
    for start in range(0, len(rows), _LINES_IN_A_PACK):
        some = rows[start : start + _LINES_IN_A_PACK]
        stamps = {row["position"]: row["stamp"] for row in some}
        await connection.execute(
            "INSERT INTO jiule_wallet.packs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            run,
            min(stamps),
            max(stamps),
            max(row["transfer_id"] for row in some),
            max(row["booked_at_ms"] for row in some),
            list(stamps),
            list(stamps.values()),
            gzip.compress(
                pb.ReadLedgerResponse(lines=map(dated_line_of, some)).SerializeToString()
            ),
            min(row["booked_at_ms"] for row in some) if len(rows) == entries else None,
        )


async def forget_old(connection: Connection) -> None:
    """Leaves one pack with no lines in place of all that were made too long ago.

    It keeps the stamp of its last position, where a reader who is not behind may stand.
    """
    await connection.execute(
        f"""WITH old AS (DELETE FROM jiule_wallet.packs
                         WHERE run < {RUNS_IN_A_MS} * (SELECT jiule_wallet.now_ms() - $1)
                         RETURNING run, last_position, last_transfer_id, last_booked_at_ms,
                                   stamps[array_position(positions, last_position)] AS stamp),
                 last AS (SELECT last_position AS position, stamp FROM old
                          ORDER BY last_position DESC, stamp LIMIT 1)
            INSERT INTO jiule_wallet.packs
            SELECT max(run), 0, max(last_position), max(last_transfer_id), max(last_booked_at_ms),
                   array(SELECT position FROM last WHERE stamp IS NOT NULL),
                   array(SELECT stamp FROM last WHERE stamp IS NOT NULL)
            FROM old HAVING count(*) > 0""",
        KEPT_DAYS * DAY_MS,
    )

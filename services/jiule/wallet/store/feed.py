"""The SQL of the ledger's feed: every entry once, in an order that never changes."""

from typing import Final

from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import read_cursor
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2

MAX_LEDGER_PAGE: Final = 1000


async def extend(connection: Connection) -> None:
    """Numbers the transfers that have committed, one replica at a time."""
    await connection.execute(
        """SELECT pg_advisory_xact_lock(hashtextextended('feed', 3));
           UPDATE jiule_wallet.feed SET position = new.position
           FROM (SELECT transfer_id, row_number() OVER (ORDER BY transfer_id)
                        + coalesce((SELECT max(position) FROM jiule_wallet.feed), 0) AS position
                 FROM jiule_wallet.feed WHERE position IS NULL
                 ORDER BY transfer_id LIMIT 10000) AS new
           WHERE feed.transfer_id = new.transfer_id"""
    )


async def read(connection: Connection, request: pb.ReadLedgerRequest) -> pb.ReadLedgerResponse:
    position, account_id = read_cursor(request.cursor or "0~", r"([0-9]{1,18})~([!-~]*)")
    rows = await connection.fetch(
        """SELECT position, key, account_id, transfer_id, kind, amount, created_at_ms,
                  table_id, round
           FROM jiule_wallet.feed
           JOIN jiule_wallet.transfers ON transfers.id = transfer_id
           LEFT JOIN jiule_wallet.rounds ON rounds.id = round_id,
           LATERAL ((SELECT account_id, amount FROM jiule_wallet.entries
                     WHERE entries.transfer_id = feed.transfer_id
                       AND account_id > CASE WHEN position = $1 THEN $2 ELSE '' END
                     ORDER BY account_id LIMIT $3)
                    UNION ALL SELECT '', 0 WHERE archived AND position > $1) AS line
           WHERE position >= $1 ORDER BY position, account_id LIMIT $3""",
        int(position),
        account_id,
        min(request.limit or MAX_LEDGER_PAGE, MAX_LEDGER_PAGE),
    )
    response = pb.ReadLedgerResponse(cursor=request.cursor)
    for row in rows:
        fields = dict(row)
        key, account_id = fields.pop("key"), fields.pop("account_id")
        response.cursor = f"{fields.pop('position')}~{account_id}"
        response.lines.add(key=key, account_id=account_id, entry=game_pb2.Entry(**fields))
    return response

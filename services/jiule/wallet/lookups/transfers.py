"""The SQL of the list of operators' transfers."""

from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import page_size, read_cursor
from jiule.v1 import lookups_pb2 as pb
from jiule.wallet.store.feed import line_of


async def page(
    connection: Connection, request: pb.ListTransfersRequest
) -> pb.ListTransfersResponse:
    """Those of release 0.1.0 are only in `operator_transfers`."""
    limit = page_size(request.limit)
    before = request.to_ms, 0
    if request.cursor:
        at_ms, transfer_id = read_cursor(request.cursor, "([0-9]{1,18})~([0-9]{1,18})")
        before = min(before, (int(at_ms), int(transfer_id)))
    wanted = """made.created_at_ms >= $1 AND made.created_at_ms <= $2
                AND (made.created_at_ms < $2 OR id < $3)
                AND ($4 = '' OR operator = $4) AND ($5 = '' OR made.player_id = $5)"""
    columns = """id AS transfer_id, transfers.key, kind, amount, made.created_at_ms, operator,
                 made.player_id AS account_id, made.key AS operator_key"""
    newest = "ORDER BY created_at_ms DESC, transfer_id DESC LIMIT $6"
    rows = await connection.fetch(
        f"""SELECT *, NULL AS table_id, NULL AS round, NULL AS position
            FROM ((SELECT {columns} FROM jiule_wallet.orders AS made
                   JOIN jiule_wallet.transfers ON transfers.key = ledger_key
                   WHERE {wanted} {newest})
                  UNION
                  (SELECT {columns} FROM jiule_wallet.operator_transfers AS made
                   JOIN jiule_wallet.transfers ON transfers.key = 'operator:' || made.key
                   WHERE {wanted} {newest})) AS both_ {newest}""",
        request.from_ms,
        *before,
        request.operator,
        request.player_id,
        limit,
    )
    response = pb.ListTransfersResponse(lines=map(line_of, rows))
    if len(rows) == limit:
        response.cursor = f"{rows[-1]['created_at_ms']}~{rows[-1]['transfer_id']}"
    return response

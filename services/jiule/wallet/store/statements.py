"""The SQL of a statement: the lines of a range of time, and what each account brought into it."""

import asyncio
from datetime import UTC, datetime
from typing import Final, TypeAlias

from asyncpg import Record

from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.runtime.postgres.paging import NEWEST, read_cursor
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2
from jiule.wallet.store import feed, packs

_PAGE: Final = 1000
_ACCOUNTS_IN_A_PAGE: Final = 1000
_LINES_IN_A_TURN: Final = 100

Line: TypeAlias = pb.ReadLedgerResponse.Line


async def read(
    connection: Connection, request: pb.ReadStatementRequest
) -> pb.ReadStatementResponse:
    """Every page is of the ledger as the first one found it. The connection must be a snapshot."""
    horizon, booked = await packs.horizon(connection), range(request.from_ms, request.to_ms)
    if horizon.run and booked.stop <= horizon.booked_at_ms:
        until = datetime.fromtimestamp(horizon.booked_at_ms // 1000, UTC)
        raise Conflict(
            f"the settlements up to {until:%Y-%m-%d %H:%M} UTC were archived, so a ledger that "
            "ends before then cannot add up: end it later, or use jiule search-archive",
            reason="archived",
        )
    cursor = request.cursor or await _first_cursor(connection, request.account_id, booked, horizon)
    run, last, part, place, after = read_cursor(cursor, r"(\d+)~(\d+)~(sums|lines)~(\d+)~(.*)")
    if int(run) != horizon.run:
        raise Conflict("rounds were archived in the meantime: ask again", reason="archived")
    if request.account_id:
        rows = await _of_account(connection, request.account_id, booked, int(place), int(last))
        lines = await _lines_of(rows)
        rest = f"lines~{rows[-1]['transfer_id']}~" if len(rows) == _PAGE else ""
        if not rest:
            lines += await _brought_in(connection, [request.account_id], booked, horizon)
    elif part == "sums":
        ids = await _accounts_after(connection, after)
        lines = await _brought_in(connection, ids, booked, horizon)
        rest = f"sums~{place}~{ids[-1]}" if len(ids) == _ACCOUNTS_IN_A_PAGE else f"lines~{place}~"
    else:
        rows = await feed.lines_after(connection, (int(place), after), int(last), _PAGE, booked)
        lines = await _lines_of(rows)
        full = len(rows) == _PAGE
        rest = f"lines~{lines[-1].position}~{lines[-1].account_id}" if full else ""
    return pb.ReadStatementResponse(lines=lines, cursor=rest and f"{run}~{last}~{rest}")


async def _lines_of(rows: list[Record]) -> list[Line]:
    """A few at a time, so that bets are judged in between."""
    lines = []
    for number, row in enumerate(rows, 1):
        lines.append(line := feed.line_of(row))
        line.booked_at_ms = row["booked_at_ms"]
        if number % _LINES_IN_A_TURN == 0:
            await asyncio.sleep(0.001)
    return lines


async def _first_cursor(
    connection: Connection, account_id: str, booked: range, horizon: packs.Horizon
) -> str:
    if account_id:
        return f"{horizon.run}~{await feed.last_position(connection)}~lines~{NEWEST}~"
    first, last = await fetch_one(
        connection,
        f"""SELECT coalesce(min(position), 0), coalesce(max(position), 0) FROM {feed.TRANSFERS}
            WHERE booked_at_ms >= $1 AND booked_at_ms < $2""",
        booked.start,
        booked.stop,
    )
    return f"{horizon.run}~{last}~{'sums' if booked.start or horizon.run else 'lines'}~{first}~"


async def _of_account(
    connection: Connection, account_id: str, booked: range, before: int, last_position: int
) -> list[Record]:
    return await connection.fetch(
        f"""SELECT * FROM jiule_wallet.entries JOIN {feed.TRANSFERS} USING (transfer_id)
            WHERE account_id = $1 AND transfer_id < $2 AND position <= $3
              AND booked_at_ms >= $4 AND booked_at_ms < $5
            ORDER BY transfer_id DESC LIMIT {_PAGE}""",
        account_id,
        before,
        last_position,
        booked.start,
        booked.stop,
    )


async def _accounts_after(connection: Connection, account_id: str) -> list[str]:
    ids: list[str] = await connection.fetchval(
        """SELECT array((SELECT id FROM jiule_wallet.accounts WHERE id > $1 ORDER BY id LIMIT $2)
                        UNION ALL SELECT id COLLATE "C"
                        FROM unnest(ARRAY['clearing', 'forfeits', 'mint']) AS id
                        WHERE id COLLATE "C" > $1 ORDER BY id LIMIT $2)""",
        account_id,
        _ACCOUNTS_IN_A_PAGE,
    )
    return ids


async def _brought_in(
    connection: Connection, account_ids: list[str], booked: range, horizon: packs.Horizon
) -> list[Line]:
    """Archived settlements have a line of their own, unless they all came before the range."""
    lines: list[Line] = []
    for account_id, archived, earlier in await connection.fetch(
        f"""SELECT id, (SELECT amount FROM jiule_wallet.checkpoints WHERE account_id = id),
                   (SELECT sum(amount) FROM jiule_wallet.entries JOIN {feed.TRANSFERS}
                    USING (transfer_id) WHERE account_id = id AND booked_at_ms < $2 AND $2 > 0)
            FROM unnest($1::text[]) AS id""",
        account_ids,
        booked.start,
    ):
        if horizon.booked_at_ms < booked.start:
            archived, earlier = None, (archived or 0) + (earlier or 0)
        entries = [] if archived is None else [horizon.entry(int(archived))]
        if earlier:
            opening = game_pb2.Entry(
                kind="opening", amount=int(earlier), created_at_ms=booked.start
            )
            entries.insert(0, opening)
        lines += (
            Line(account_id=account_id, entry=one, booked_at_ms=one.created_at_ms)
            for one in entries
        )
    return lines

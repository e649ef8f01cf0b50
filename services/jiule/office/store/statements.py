"""The SQL of a statement: the lines of a range of time, and what each account brought into it."""

from datetime import tzinfo
from typing import Final, NamedTuple, TypeAlias

from asyncpg import Record

from jiule.books import feed, packs
from jiule.rules.accounts import SYSTEM_ACCOUNTS
from jiule.rules.days import date_of, day_of
from jiule.runtime.codes import Code
from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.runtime.postgres.paging import NEWEST, read_cursor
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2

_PAGE: Final = 1000
_ACCOUNTS_IN_A_PAGE: Final = 1000

Line: TypeAlias = pb.ReadLedgerResponse.Line


class Wanted(NamedTuple):
    account_id: str
    """Empty for every account."""
    booked: range
    zone: tzinfo
    """For naming a day in a refusal."""


class Page(NamedTuple):
    """The whole ledger comes oldest first, and one account newest first."""

    lines: list[Line]
    cursor: str
    """Empty on the last page."""
    packed_run: int | None
    """If it is given, the archived lines are left out, and each opening includes them."""


async def read(connection: Connection, wanted: Wanted, cursor: str = "") -> Page:
    """Every page is of the ledger as the first one found it. The connection must be a snapshot."""
    horizon, (account_id, booked, zone) = await packs.horizon(connection), wanted
    unpacked = await _is_unpacked(connection, booked, horizon, zone)
    cursor = cursor or await _first_cursor(connection, account_id, booked, horizon)
    run, last, part, place, after = read_cursor(cursor, r"(\d+)~(\d+)~(sums|lines)~(\d+)~(.*)")
    if int(run) != horizon.run:
        raise _archived_meanwhile()
    if account_id:
        rows = await _of_account(connection, account_id, booked, int(place), int(last))
        lines = list(map(feed.dated_line_of, rows))
        rest = f"lines~{rows[-1]['transfer_id']}~" if len(rows) == _PAGE else ""
        if not rest:
            lines += await _brought_in(connection, [account_id], booked, horizon, unpacked)
    elif part == "sums":
        ids = await _accounts_after(connection, after)
        lines = await _brought_in(connection, ids, booked, horizon, unpacked)
        rest = f"sums~{place}~{ids[-1]}" if len(ids) == _ACCOUNTS_IN_A_PAGE else f"lines~{place}~"
    else:
        rows = await feed.lines_after(connection, (int(place), after), int(last), _PAGE, booked)
        lines = list(map(feed.dated_line_of, rows))
        full = len(rows) == _PAGE
        rest = f"lines~{lines[-1].position}~{lines[-1].account_id}" if full else ""
    return Page(lines, rest and f"{run}~{last}~{rest}", horizon.run if unpacked else None)


async def next_packs(connection: Connection, booked: range, run: int, after: int) -> list[bytes]:
    """Those that begin next after that position. The connection must be a snapshot."""
    is_kept = await packs.summed_until_ms(connection) < booked.start
    if not is_kept or run != (await packs.horizon(connection)).run:
        raise _archived_meanwhile()
    return await packs.next_within(connection, booked, after)


def _archived_meanwhile() -> Conflict:
    return Conflict("rounds were archived in the meantime: ask again", reason=Code.ARCHIVED)


async def _is_unpacked(
    connection: Connection, booked: range, horizon: packs.Horizon, zone: tzinfo
) -> bool:
    """Whether archived lines are given one by one. Raises Conflict if no answer would be right."""
    has_the_last = horizon.booked_at_ms < booked.stop
    if (
        not horizon.run
        or horizon.booked_at_ms < booked.start
        or (has_the_last and not booked.start)
    ):
        return False
    if (summed_until_ms := await packs.summed_until_ms(connection)) < booked.start:
        return True
    # Coins are minted before any is won, and those transfers are never archived.
    query = "SELECT min(created_at_ms) FROM jiule_wallet.transfers WHERE round_id IS NULL"
    if has_the_last and booked.start <= (await connection.fetchval(query) or 0):
        return False
    first_day = date_of(day_of(summed_until_ms, zone) + 1)
    raise Conflict(
        f"the first day that can be exported is {first_day}, since earlier settlements were "
        "archived and only their sums are kept. Give no dates for the whole ledger with those "
        "sums, or use jiule search-archive",
        reason=Code.ARCHIVED,
        firstDay=str(first_day),
    )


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
                        FROM unnest($3::text[]) AS id
                        WHERE id COLLATE "C" > $1 ORDER BY id LIMIT $2)""",
        account_id,
        _ACCOUNTS_IN_A_PAGE,
        SYSTEM_ACCOUNTS,
    )
    return ids


async def _brought_in(
    connection: Connection,
    account_ids: list[str],
    booked: range,
    horizon: packs.Horizon,
    unpacked: bool,
) -> list[Line]:
    """Archived settlements have a line of their own, unless they are part of the opening."""
    lines: list[Line] = []
    for account_id, archived, earlier in await connection.fetch(
        f"""SELECT id, (SELECT amount FROM jiule_wallet.checkpoints WHERE account_id = id),
                   (SELECT sum(amount) FROM jiule_wallet.entries JOIN {feed.TRANSFERS}
                    USING (transfer_id) WHERE account_id = id AND booked_at_ms < $2 AND $2 > 0)
            FROM unnest($1::text[]) AS id""",
        account_ids,
        booked.start,
    ):
        may_change = unpacked and archived is not None
        if unpacked or horizon.booked_at_ms < booked.start:
            archived, earlier = None, (archived or 0) + (earlier or 0)
        entries = [] if archived is None else [horizon.entry(int(archived))]
        if earlier or may_change:
            opening = game_pb2.Entry(
                kind="opening", amount=int(earlier), created_at_ms=booked.start
            )
            entries.insert(0, opening)
        lines += (
            Line(account_id=account_id, entry=one, booked_at_ms=one.created_at_ms)
            for one in entries
        )
    return lines

"""CSV that streams, a page at a time, and that Excel opens as it is."""

import csv
import io
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime, timedelta, timezone
from typing import Final, TypeAlias

from aiohttp import web

from jiule.gateway.admin import parameters as takes
from jiule.gateway.admin import store
from jiule.gateway.admin.handlers import daily_totals
from jiule.gateway.identity.directory import Directory
from jiule.gateway.peers import Peers
from jiule.runtime.postgres.database import Database
from jiule.runtime.rpc.client import call
from jiule.v1 import books_pb2, game_pb2, wallet_pb2

Pages: TypeAlias = AsyncIterator[Sequence[Sequence[str | int]]]
"""The first row of the first page names the columns."""

_FORMULA_STARTS: Final = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "\t", "\r", "\n")


async def stream(request: web.Request, pages: Pages) -> web.StreamResponse:
    response = web.StreamResponse(
        headers={"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": "attachment"}
    )
    async for rows in pages:
        if not response.prepared:
            await response.prepare(request)
            # Without the mark, Excel reads the file in the system's code page.
            await response.write("\ufeff".encode())
        text = io.StringIO()
        # Text is always quoted, since some locales' Excel splits on semicolons.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
        await response.write(text.getvalue().encode())
    return response


def _cell(value: str | int) -> str | int:
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def _time(at_ms: int) -> str:
    return datetime.fromtimestamp(at_ms // 1000, UTC).strftime("%Y-%m-%d %H:%M:%S")


class Exports:
    def __init__(self, database: Database, peers: Peers, directory: Directory) -> None:
        self._database = database
        self._peers = peers
        self._directory = directory

    async def export_totals(self, asked: takes.Days) -> Pages:
        zone = timezone(timedelta(minutes=asked.utc_offset_minutes))
        columns = "room_id", "rounds", "bets", "staked", "banker_net", "house_net", "forfeited"
        rows: list[Sequence[str | int]] = [("day", *columns)]
        for period in (await daily_totals(self._peers, asked)).periods:
            day = datetime.fromtimestamp(period.starts_at_ms // 1000, zone).date().isoformat()
            rows.append((day, *(getattr(period, column) for column in columns)))
        yield rows

    async def export_players(self, _: takes.Parameters) -> Pages:
        rows: list[Sequence[str | int]] = [
            ("player_id", "name", "username", "suspended", "created_at_utc")
        ]
        cursor = ""
        while rows or cursor:
            async with self._database.transaction(snapshot=True) as connection:
                page = await store.find(connection, "", cursor, 1000)
            for one in page.profiles:
                who, created = one.player, _time(one.created_at_ms)
                rows.append((who.player_id, who.name, one.username, int(one.suspended), created))
            yield rows
            rows, cursor = [], page.cursor

    async def export_ledger(self, asked: takes.LedgerExport) -> Pages:
        player_id = asked.player_id
        rows: list[Sequence[str | int]] = [
            ("transfer_id", "at_utc", "kind", "account_id", "name", "amount", "table_id", "round")
        ]
        async for lines in self._entries_of(player_id) if player_id else self._all_entries():
            players = [game_pb2.Player(player_id=account_id) for account_id, _ in lines]
            await self._directory.name(players)
            for who, (_, e) in zip(players, lines, strict=True):
                when = e.transfer_id, _time(e.created_at_ms), e.kind
                rows.append((*when, who.player_id, who.name, e.amount, e.table_id, e.round or ""))
            yield rows
            rows = []

    async def _all_entries(self) -> AsyncIterator[list[tuple[str, game_pb2.Entry]]]:
        request = books_pb2.ReadLedgerRequest()
        while True:
            page = await call(self._peers.books.ReadLedger, request)
            yield [(line.account_id, line.entry) for line in page.lines]
            if page.cursor == request.cursor:
                return
            request.cursor = page.cursor

    async def _entries_of(self, player_id: str) -> AsyncIterator[list[tuple[str, game_pb2.Entry]]]:
        request = wallet_pb2.ListEntriesRequest(player_id=player_id)
        while True:
            page = await call(self._peers.wallet.ListEntries, request)
            yield [(player_id, entry) for entry in page.entries]
            if not page.next:
                return
            request.before = page.next

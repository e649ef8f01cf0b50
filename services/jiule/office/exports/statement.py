"""A range of the ledger, with the lines that the archive took put back in their places."""

import gzip
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import Final, TypeAlias

from jiule.office.store import statements
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.paging import NEWEST
from jiule.v1 import books_pb2 as pb

Line: TypeAlias = pb.ReadLedgerResponse.Line
Pages: TypeAlias = AsyncIterator[Sequence[Line]]

_SECONDS: Final = 65
_PAGE: Final = 1000


class Statement:
    def __init__(self, database: Database, wanted: statements.Wanted) -> None:
        self._database = database
        self._wanted = wanted
        self._booked = wanted.booked

    async def pages(self) -> Pages:
        """Some may be empty."""
        first = await self._page("")
        pages = self._live(first)
        if first.packed_run is not None:
            merge = self._one_account if self._wanted.account_id else self._all_accounts
            pages = merge(pages, first.packed_run)
        async for lines in pages:
            for start in range(0, max(1, len(lines)), _PAGE):
                yield lines[start : start + _PAGE]

    async def _page(self, cursor: str) -> statements.Page:
        async with self._database.transaction(_SECONDS, snapshot=True) as connection:
            return await statements.read(connection, self._wanted, cursor)

    async def _live(self, page: statements.Page) -> Pages:
        yield page.lines
        while page.cursor:
            page = await self._page(page.cursor)
            yield page.lines

    async def _packs(self, run: int, to_ms: int = NEWEST) -> Pages:
        """By where they begin. They may overlap, and reach outside the range."""
        booked, after = range(self._booked.start, to_ms), 0
        while True:
            async with self._database.transaction(_SECONDS, snapshot=True) as connection:
                if not (packs := await statements.next_packs(connection, booked, run, after)):
                    return
            for packed in packs:
                lines = pb.ReadLedgerResponse.FromString(gzip.decompress(packed)).lines
                after = lines[0].position
                yield lines

    async def _one_account(self, live: Pages, run: int) -> Pages:
        """Newest first, and then the opening."""
        since: Counter[str] = Counter()
        waiting: list[Line] = []
        async for lines in self._packs(run):
            own = [_alone(one) for one in lines if one.account_id == self._wanted.account_id]
            since.update(self._sums_of(own))
            waiting += filter(self._is_within, own)
            yield []
        async for lines in live:
            end = lines[-1].entry.transfer_id if lines else 0
            due = [one for one in waiting if one.entry.transfer_id >= end]
            waiting = [one for one in waiting if one.entry.transfer_id < end]
            yield sorted([*due, *_opened(lines, since)], key=lambda one: -one.entry.transfer_id)

    async def _all_accounts(self, live: Pages, run: int) -> Pages:
        """The openings, and then by position in the feed."""
        since: Counter[str] = Counter()
        async for lines in self._packs(run):
            since.update(self._sums_of(lines))
            yield []
        waiting: list[Line] = []
        within = self._packs(run, self._booked.stop)
        async for lines, reached in self._in_step(live, within, since):
            waiting = sorted([*waiting, *lines], key=lambda one: (one.position, one.account_id))
            due = sum(one.position < reached or not one.position for one in waiting)
            yield waiting[:due]
            del waiting[:due]
        yield waiting

    async def _in_step(
        self, live: Pages, packs: Pages, since: Counter[str]
    ) -> AsyncIterator[tuple[Sequence[Line], float]]:
        """From whichever is behind, with the position before which neither has any more."""
        reached: dict[Pages, float] = {live: 0, packs: 1}
        while reached[source := min(reached, key=reached.__getitem__)] < float("inf"):
            if (lines := await anext(source, None)) is None:
                reached[source] = float("inf")
            elif source is packs:
                reached[packs] = lines[0].position
                yield list(filter(self._is_within, lines)), min(reached.values())
            elif lines:
                reached[live] = lines[-1].position
                yield _opened(lines, since), min(reached.values())

    def _is_within(self, line: Line) -> bool:
        return line.booked_at_ms in self._booked

    def _sums_of(self, lines: Sequence[Line]) -> Counter[str]:
        """Of those that do not belong in an opening."""
        sums: Counter[str] = Counter()
        for line in lines:
            if line.booked_at_ms >= self._booked.start:
                sums[line.account_id] += line.entry.amount
        return sums


def _opened(lines: Sequence[Line], since: Counter[str]) -> list[Line]:
    """Takes out of each opening what was archived from later on."""
    for line in lines:
        if line.entry.kind == "opening":
            line.entry.amount -= since[line.account_id]
    return [line for line in lines if line.entry.amount or line.entry.kind != "opening"]


def _alone(line: Line) -> Line:
    """A copy, since the line itself would keep its whole pack in memory."""
    return Line.FromString(line.SerializeToString())

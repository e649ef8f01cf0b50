"""A range of the ledger, with the lines that the archive took put back in their places."""

import gzip
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import Final, TypeAlias

from jiule.gateway.peers import Peers
from jiule.runtime.postgres.paging import NEWEST
from jiule.runtime.rpc.client import call
from jiule.v1 import books_pb2 as pb

Line: TypeAlias = pb.ReadLedgerResponse.Line
Pages: TypeAlias = AsyncIterator[Sequence[Line]]

_SECONDS: Final = 65
_PAGE: Final = 1000


class Statement:
    def __init__(self, peers: Peers, request: pb.ReadStatementRequest) -> None:
        self._books = peers.books
        self._request = request

    async def pages(self) -> Pages:
        """Some may be empty."""
        first = await call(self._books.ReadStatement, self._request, _SECONDS)
        pages = self._live(first)
        if first.HasField("packs"):
            merge = self._one_account if self._request.account_id else self._all_accounts
            pages = merge(pages, first.packs)
        async for lines in pages:
            for start in range(0, max(1, len(lines)), _PAGE):
                yield lines[start : start + _PAGE]

    async def _live(self, page: pb.ReadStatementResponse) -> Pages:
        yield page.lines
        while page.cursor:
            self._request.cursor = page.cursor
            page = await call(self._books.ReadStatement, self._request, _SECONDS)
            yield page.lines

    async def _packs(self, named: pb.ReadPackRequest, to_ms: int = NEWEST) -> Pages:
        """By where they begin. They may overlap, and reach outside the range."""
        request = pb.ReadPackRequest(from_ms=named.from_ms, to_ms=to_ms, run=named.run)
        while packs := (await call(self._books.ReadPack, request, _SECONDS)).packs:
            for packed in packs:
                lines = pb.ReadLedgerResponse.FromString(gzip.decompress(packed)).lines
                request.after = lines[0].position
                yield lines

    async def _one_account(self, live: Pages, packs: pb.ReadPackRequest) -> Pages:
        """Newest first, and then the opening."""
        since: Counter[str] = Counter()
        waiting: list[Line] = []
        async for lines in self._packs(packs):
            own = [_alone(one) for one in lines if one.account_id == self._request.account_id]
            since.update(self._sums_of(own))
            waiting += filter(self._is_within, own)
            yield []
        async for lines in live:
            end = lines[-1].entry.transfer_id if lines else 0
            due = [one for one in waiting if one.entry.transfer_id >= end]
            waiting = [one for one in waiting if one.entry.transfer_id < end]
            yield sorted([*due, *_opened(lines, since)], key=lambda one: -one.entry.transfer_id)

    async def _all_accounts(self, live: Pages, packs: pb.ReadPackRequest) -> Pages:
        """The openings, and then by position in the feed."""
        since: Counter[str] = Counter()
        async for lines in self._packs(packs):
            since.update(self._sums_of(lines))
            yield []
        waiting: list[Line] = []
        within = self._packs(packs, self._request.to_ms)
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
        return self._request.from_ms <= line.booked_at_ms < self._request.to_ms

    def _sums_of(self, lines: Sequence[Line]) -> Counter[str]:
        """Of those that do not belong in an opening."""
        sums: Counter[str] = Counter()
        for line in lines:
            if line.booked_at_ms >= self._request.from_ms:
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

"""Exports share the office's loop with everybody's screens, and give way to them."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Final, TypeVar

from aiohttp import web

Page = TypeVar("Page")
Row = TypeVar("Row")

_ROWS_PER_TURN: Final = 250
# So that an export ends even if requests never do.
_MOST_PATIENCE_SECONDS: Final = 0.05


class Pace:
    def __init__(self) -> None:
        self._requests = 0
        self._lull = asyncio.Event()
        self._lull.set()

    @contextmanager
    def ahead_of_exports(self) -> Iterator[None]:
        self._requests += 1
        self._lull.clear()
        try:
            yield
        finally:
            self._requests -= 1
            if not self._requests:
                self._lull.set()

    async def pages(self, pages: AsyncIterator[Page], request: web.Request) -> AsyncIterator[Page]:
        """While anybody waits. It rests for as long as each took, which spares a busy server."""
        started = time.monotonic()
        async for page in pages:
            if request.transport is None:
                raise ConnectionResetError
            await asyncio.sleep(min(time.monotonic() - started, 1))
            await self._give_way()
            yield page
            started = time.monotonic()

    async def rows(
        self, pages: AsyncIterator[Sequence[Row]], request: web.Request
    ) -> AsyncIterator[Sequence[Row]]:
        """As `pages`, but a few rows at a time, since writing a whole page holds the loop."""
        async for page in self.pages(pages, request):
            for start in range(0, len(page), _ROWS_PER_TURN):
                yield page[start : start + _ROWS_PER_TURN]
                await asyncio.sleep(0.001)
                await self._give_way()

    async def _give_way(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_MOST_PATIENCE_SECONDS):
                await self._lull.wait()

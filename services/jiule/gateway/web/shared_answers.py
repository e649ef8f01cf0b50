"""Answers that a whole crowd asks for at once, and that are therefore made only once."""

import asyncio
import gzip
from collections.abc import Awaitable, Callable, Hashable, MutableMapping
from functools import cached_property, partial

from aiohttp import web

from jiule.runtime.process.meter import counting_cpu


class Answer:
    """A JSON body, which is compressed at most once."""

    def __init__(
        self, text: str, kind: str = "application/json", headers: dict[str, str] | None = None
    ) -> None:
        self.plain, self._kind, self._headers = text.encode(), kind, headers or {}

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.plain, 5 if len(self.plain) < 20_000 else 1)

    def to(self, request: web.Request) -> web.Response:
        headers, body = {**self._headers, "Vary": "Accept-Encoding"}, self.plain
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"], body = "gzip", self.gzipped
        return web.Response(body=body, headers=headers, content_type=self._kind, charset="utf-8")


class SharedAnswers:
    def __init__(self, cache: MutableMapping[Hashable, asyncio.Future[Answer]]) -> None:
        """The cache decides how many answers are kept, and for how long."""
        self._cache = cache
        self._making: dict[Hashable, asyncio.Future[Answer]] = {}

    async def get(self, key: Hashable, make: Callable[[], Awaitable[Answer]]) -> Answer:
        """Those who ask while it is being made wait for the same one. A failure is not kept."""
        answer = self._cache.get(key) or self._making.get(key)
        if answer is None:
            answer = self._making[key] = asyncio.ensure_future(counting_cpu(make()))
            answer.add_done_callback(partial(self._made, key))
        return await asyncio.shield(answer)

    def _made(self, key: Hashable, answer: asyncio.Future[Answer]) -> None:
        del self._making[key]
        if not answer.cancelled() and answer.exception() is None:
            self._cache[key] = answer

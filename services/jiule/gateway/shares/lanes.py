"""Lets the requests that have one key through one at a time."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from typing import Self


class Place:
    """Somebody's turn in a lane, which ends with the `with` block unless they say otherwise."""

    def __init__(self, pass_on: Callable[[], None]) -> None:
        self._pass_on: Callable[[], None] | None = pass_on
        self._timer: asyncio.TimerHandle | None = None
        self._rest_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
        if self._rest_seconds:
            self.leave_after(self._rest_seconds)
        else:
            self._leave()

    def leave_after(self, seconds: float) -> None:
        """Even if the block has not ended by then."""
        self._timer = asyncio.get_running_loop().call_later(seconds, self._leave)

    def stay_for(self, seconds: float) -> None:
        """Keeps the next one waiting for so long after the block."""
        self._rest_seconds = seconds

    def _leave(self) -> None:
        if pass_on := self._pass_on:
            self._pass_on = None
            pass_on()


class Lanes:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}
        """A lane is here for as long as somebody is in it."""

    async def enter(self, key: Hashable) -> Place:
        if (queue := self._waiting.get(key)) is None:
            self._waiting[key] = deque()
        else:
            queue.append(turn := asyncio.get_running_loop().create_future())
            try:
                await turn
            except asyncio.CancelledError:
                if turn.done() and not turn.cancelled():
                    self._pass_on(key)
                raise
        return Place(partial(self._pass_on, key))

    def _pass_on(self, key: Hashable) -> None:
        queue = self._waiting[key]
        while queue:
            if not (turn := queue.popleft()).done():
                turn.set_result(None)
                return
        del self._waiting[key]

"""Bounds the calls that a replica's tables have in flight to one service.

Without that, hundreds of late tables would queue there until each call's time was up, and then all
ask again. None would get through, even after their room was closed.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Final

AT_ONCE: Final = 12
# A call that takes longer may be waiting for a lock, or for a replica that has gone.
_HELD_SECONDS: Final = 2


class Slots:
    def __init__(self) -> None:
        self._free = asyncio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def one(self) -> AsyncIterator[None]:
        await self._free.acquire()
        is_held = True

        def release() -> None:
            nonlocal is_held
            if is_held:
                is_held = False
                self._free.release()

        timer = asyncio.get_running_loop().call_later(_HELD_SECONDS, release)
        try:
            yield
        finally:
            timer.cancel()
            release()

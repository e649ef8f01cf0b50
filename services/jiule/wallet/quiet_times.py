"""Keeps an account that is written over and over free for most of the time.

Bets and payment pass over an account that is locked, and transfers wait for one, so a stream of
transfers would keep them out for ever. Such writes may begin only in the first part of each beat
of the clock. That needs no lock, and leaves the same gaps in every replica and for every account.
"""

import asyncio
import time
from typing import Final

from jiule.runtime.web.rates import Rates

_BEAT_SECONDS: Final = 0.25
_WRITING_SECONDS: Final = 0.08
_FREE_WRITES_PER_SECOND: Final = 2
_FREE_WRITES_AT_ONCE: Final = 8


class QuietTimes:
    def __init__(self) -> None:
        self._writes = Rates(_FREE_WRITES_PER_SECOND, _FREE_WRITES_AT_ONCE)

    async def wait(self, account_id: str) -> None:
        if (
            self._writes.take(account_id)
            and (into := time.time() % _BEAT_SECONDS) > _WRITING_SECONDS
        ):
            await asyncio.sleep(_BEAT_SECONDS - into)

"""Feels how short of time the event loop is, and holds back what can wait."""

import asyncio
from collections.abc import Callable, Sized
from typing import Final

from jiule.runtime.process.beats import until_beat

_FEEL_SECONDS: Final = 0.05
_UNUSED_SECONDS: Final = 1
_SHORT_LAG_SECONDS: Final = 0.01
_OVERLOADED_LAG_SECONDS: Final = 0.2


class Pressure:
    def __init__(self, sockets: Sized, bets_are_waiting: Callable[[], bool]) -> None:
        self._sockets = sockets
        self._bets_are_waiting = bets_are_waiting
        self._lag_seconds = 0.0

    @property
    def is_overloaded(self) -> bool:
        return self._lag_seconds > _OVERLOADED_LAG_SECONDS

    async def give_way(self) -> None:
        """Lets every socket that has something to say go first, and rests if bets are late."""
        is_short = self._lag_seconds > _SHORT_LAG_SECONDS and self._bets_are_waiting()
        await asyncio.sleep(_SHORT_LAG_SECONDS if is_short else 0)

    async def feel_for_ever(self) -> None:
        """A moving average, so that one pause turns nobody away."""
        clock = asyncio.get_running_loop().time
        while True:
            seconds = (
                _FEEL_SECONDS
                if self._sockets or self._lag_seconds > _SHORT_LAG_SECONDS
                else until_beat(_UNUSED_SECONDS)
            )
            due = clock() + seconds
            await asyncio.sleep(seconds)
            self._lag_seconds += (min(clock() - due, 0.5) - self._lag_seconds) / 4

"""Sends each table's newest state to the bus, without ever holding a table up."""

import asyncio
from typing import Final

from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import Bus, Event, Topic
from jiule.v1 import game_pb2

# Less than a gateway waits before it asks.
_UNWATCHED_SECONDS: Final = 0.1


class Publisher:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: dict[str, game_pb2.TableState] = {}
        self._filled = asyncio.Event()

    def publish(self, state: game_pb2.TableState) -> None:
        """The states of tables at which nobody sits wait a moment, and share a trip."""
        is_first, self._waiting[state.table_id] = not self._waiting, state
        if state.player_count or state.bet_count:
            self._filled.set()
        elif is_first:
            asyncio.get_running_loop().call_later(_UNWATCHED_SECONDS, self._filled.set)

    async def send_for_ever(self) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            states, self._waiting = self._waiting, {}
            if not states:
                continue
            try:
                await self._bus.publish(
                    [
                        Event(Topic.TABLES, key, one.SerializeToString())
                        for key, one in states.items()
                    ]
                )
            except Unavailable:
                # Nothing is sent again: gateways are asking over gRPC, and newer states will come.
                await asyncio.sleep(0.5)

"""Learns which of this gateway's players are at another gateway too, and passes on their changes.

Each gateway announces its sign-ins on Kafka, and answers when it hears one of its players named.
So only the bets of those few players travel between gateways.
"""

import asyncio
import secrets
from collections.abc import Callable, Collection
from itertools import islice
from typing import Final, NamedTuple, TypeVar

from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import Bus, Event, Topic
from jiule.v1 import events_pb2

Item = TypeVar("Item")

_MOST_PER_EVENT: Final = 1000
_REST_SECONDS: Final = 0.05
_RETRY_SECONDS: Final = 1
_REMIND_SECONDS: Final = 30
_FORGET_SECONDS: Final = 2.5 * _REMIND_SECONDS


class Change(NamedTuple):
    """Something of a player's has changed. With no table, it is their balance alone."""

    player_id: str
    table_id: str = ""
    round: int = 0


class Whereabouts:
    def __init__(
        self,
        bus: Bus,
        player_ids: Collection[str],
        changed: Callable[[Change], None],
        met: Callable[[str], None],
    ) -> None:
        """`player_ids` is read as it changes. `met` hears of players who may have missed news."""
        self.elsewhere: dict[str, float] = {}
        """When each was last named by another gateway."""
        self._bus = bus
        self._player_ids = player_ids
        self._changed, self._met = changed, met
        self._gateway_id = secrets.token_hex(8)
        self._arrived: set[str] = set()
        self._present: set[str] = set()
        self._changes: set[Change] = set()
        self._is_reading = False
        self._news = asyncio.Event()
        bus.subscribe({Topic.PLAYERS: self._read}, started=self._call_the_roll)

    def arrived(self, player_id: str) -> None:
        self._arrived.add(player_id)
        self._news.set()

    def left(self, player_id: str) -> None:
        """The player's last socket here has closed."""
        self._arrived.discard(player_id)
        self.elsewhere.pop(player_id, None)

    def pass_on(self, change: Change) -> None:
        if self._is_reading:
            self._changes.add(change)
            self._news.set()

    async def announce_for_ever(self) -> None:
        while True:
            await self._news.wait()
            self._news.clear()
            if self._is_reading:
                await self._announce()

    async def remind_for_ever(self) -> None:
        """Nobody announces a departure, since a gateway that dies could not."""
        while True:
            await asyncio.sleep(_REMIND_SECONDS)
            long_ago = asyncio.get_running_loop().time() - _FORGET_SECONDS
            self.elsewhere = {one: at for one, at in self.elsewhere.items() if at > long_ago}
            if self.elsewhere:
                self._present.update(self.elsewhere)
                self._news.set()

    async def _announce(self) -> None:
        event = events_pb2.PlayerEvent(
            gateway_id=self._gateway_id,
            arrived_ids=_take_some(self._arrived),
            present_ids=_take_some(self._present),
            changes=[
                events_pb2.PlayerEvent.Change(**one._asdict()) for one in _take_some(self._changes)
            ],
        )
        payload = event.SerializeToString()
        try:
            await self._bus.publish([Event(Topic.PLAYERS, self._gateway_id, payload)])
        except Unavailable:
            await asyncio.sleep(_RETRY_SECONDS)
            self._changes.clear()
            self._call_the_roll()
        else:
            if self._arrived or self._present or self._changes:
                self._news.set()
            await asyncio.sleep(_REST_SECONDS)

    def _call_the_roll(self) -> None:
        """Makes up for whatever was lost, in either direction."""
        self._is_reading = True
        self._arrived.update(self._player_ids)
        self._news.set()

    def _read(self, payload: bytes) -> None:
        event = events_pb2.PlayerEvent.FromString(payload)
        if event.gateway_id == self._gateway_id:
            return
        arrived = [one for one in event.arrived_ids if one in self._player_ids]
        present = [one for one in event.present_ids if one in self._player_ids]
        # A first answer is answered too, since bets made before it came were not passed on.
        if to_answer := [*arrived, *(one for one in present if one not in self.elsewhere)]:
            self._present.update(to_answer)
            self._news.set()
        for player_id in (*arrived, *present):
            self.elsewhere[player_id] = asyncio.get_running_loop().time()
            self._met(player_id)
        for change in event.changes:
            self._changed(Change(change.player_id, change.table_id, change.round))


def _take_some(items: set[Item]) -> list[Item]:
    some = list(islice(items, _MOST_PER_EVENT))
    items.difference_update(some)
    return some

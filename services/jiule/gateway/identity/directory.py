"""Puts names to player ids. Other services and their events carry ids alone."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from cachetools import LRUCache

from jiule.gateway.identity import store
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.v1 import game_pb2

_KEPT_SECONDS: Final = 300
_MOST_NAMES: Final = 50_000
_LOOKUP_SECONDS: Final = 1.0


class Directory:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._names: LRUCache[str, tuple[str, float]] = LRUCache(_MOST_NAMES)
        """With when to look each up again. An old name is still shown while PostgreSQL is away."""
        self._away_until = 0.0

    def forget(self, player_id: str) -> None:
        self._names.pop(player_id, None)

    async def name(self, players: Iterable[game_pb2.Player]) -> None:
        """Fills in the names. A table does not wait for PostgreSQL: without it some stay blank."""
        players = [one for one in players if one.player_id]
        now = time.monotonic()
        wanted = {p.player_id for p in players if self._names.get(p.player_id, ("", 0))[1] < now}
        if wanted and now > self._away_until:
            found = None
            with suppress(Unavailable):
                async with self._database.transaction(_LOOKUP_SECONDS, snapshot=True) as connection:
                    found = await store.names(connection, wanted)
            if found is None:
                self._away_until = time.monotonic() + 2 * _LOOKUP_SECONDS
            else:
                self._names.update(
                    (one, (found.get(one, ""), now + _KEPT_SECONDS)) for one in wanted
                )
        for player in players:
            player.name = self._names.get(player.player_id, ("", 0))[0]


def players_in(message: game_pb2.TableState | game_pb2.RoundRecord) -> list[game_pb2.Player]:
    queue = message.queue if isinstance(message, game_pb2.TableState) else ()
    return [message.banker, *queue, *(winner.player for winner in message.winners)]

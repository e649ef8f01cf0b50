"""Puts names and avatars to player ids. Other services and their events carry ids alone."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from cachetools import LRUCache

from jiule.gateway.identity import store
from jiule.gateway.identity.store import Profile
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.v1 import game_pb2

_KEPT_SECONDS: Final = 300
_MOST_NAMES: Final = 50_000
_LOOKUP_SECONDS: Final = 1.0
_NOT_LOOKED_UP: Final = Profile("", None, alias=""), 0.0


class Directory:
    """A table does not wait for PostgreSQL. Without it, some players are shown with no name."""

    def __init__(self, database: Database, kept_seconds: float = _KEPT_SECONDS) -> None:
        self._database = database
        self._kept_seconds = kept_seconds
        self._profiles: LRUCache[str, tuple[Profile, float]] = LRUCache(_MOST_NAMES)
        """With when to look each up again. An old name is still shown while PostgreSQL is away."""
        self._away_until = 0.0

    def forget(self, player_id: str) -> None:
        self._profiles.pop(player_id, None)

    async def name(self, players: Iterable[game_pb2.Player]) -> None:
        """For staff, from whom nobody is anonymous."""
        for player, profile in await self._with_profiles(players):
            player.name = profile.name
            player.ClearField("anonymous")

    async def disguise(
        self, players: Iterable[game_pb2.Player], bankers: Iterable[game_pb2.Player] = ()
    ) -> None:
        """For other players. The anonymous lose their ids too, except bankers and applicants.

        Those keep theirs because a client finds its own place at the bank by its id.
        """
        bankers = list(bankers)
        keep_ids = {id(one) for one in bankers}
        for player, profile in await self._with_profiles([*players, *bankers]):
            if profile.alias is None:
                player.name = profile.name
                if profile.avatar is not None:
                    player.avatar = profile.avatar
            elif player.kind != game_pb2.PLAYER_KIND_HOUSE:
                player.anonymous, player.alias = True, profile.alias
                if id(player) not in keep_ids:
                    player.player_id = ""

    async def disguise_state(self, state: game_pb2.TableState) -> None:
        await self.disguise([one.player for one in state.winners], [state.banker, *state.queue])

    async def _with_profiles(
        self, players: Iterable[game_pb2.Player]
    ) -> list[tuple[game_pb2.Player, Profile]]:
        players, known = [one for one in players if one.player_id], self._profiles
        now = time.monotonic()
        wanted = {p.player_id for p in players if known.get(p.player_id, _NOT_LOOKED_UP)[1] < now}
        if wanted and now > self._away_until:
            found = None
            with suppress(Unavailable):
                async with self._database.transaction(_LOOKUP_SECONDS, snapshot=True) as connection:
                    found = await store.profiles(connection, wanted)
            if found is None:
                self._away_until = time.monotonic() + 2 * _LOOKUP_SECONDS
            else:
                nameless = Profile("", None, alias=None)
                known.update(
                    (one, (found.get(one, nameless), now + self._kept_seconds)) for one in wanted
                )
        return [(one, known.get(one.player_id, _NOT_LOOKED_UP)[0]) for one in players]


def players_in(message: game_pb2.TableState | game_pb2.RoundRecord) -> list[game_pb2.Player]:
    queue = message.queue if isinstance(message, game_pb2.TableState) else ()
    return [message.banker, *queue, *(winner.player for winner in message.winners)]

"""Answers a socket that sends a phrase, or asks who is at its table."""

from typing import Final

from jiule.gateway.crowd.table_crowd import MOST_LISTED, TableCrowd
from jiule.gateway.play.connection import Connection
from jiule.gateway.play.hub import Hub
from jiule.rules.refusals import Refusal
from jiule.runtime.process.service import Service
from jiule.runtime.web.rates import Rates
from jiule.v1 import crowd_pb2, game_pb2, play_pb2

_SECONDS_BETWEEN_PHRASES: Final = 3
_PAGES_PER_SECOND: Final = 2
_PAGES_AT_ONCE: Final = 20


class CrowdRequests:
    """Neither request makes the socket's next one wait, since that may be a bet."""

    def __init__(self, service: Service, hub: Hub) -> None:
        self._settings = service.settings.crowd
        self._spawn = service.lifetime.spawn
        self._hub = hub
        self._phrases = Rates(1 / _SECONDS_BETWEEN_PHRASES, 1)
        self._pages = Rates(_PAGES_PER_SECOND, _PAGES_AT_ONCE)

    def say(self, connection: Connection, request_id: int, say: play_pb2.Say) -> None:
        crowd = self._crowd(connection, request_id, say.table_id, is_on=self._settings.phrases)
        if crowd is None:
            return
        if say.phrase not in crowd_pb2.Phrase.values()[1:]:
            connection.refuse(request_id, Refusal.BROKEN_FRAME, "There is no such phrase.")
        elif self._phrases.take(connection.player_id) or not crowd.say(
            connection.player_id, say.phrase
        ):
            connection.refuse(request_id, Refusal.TOO_MUCH_TALK)
        else:
            connection.reply(play_pb2.Reply(id=request_id, outcome=game_pb2.OUTCOME_ACCEPTED))

    def list_players(
        self, connection: Connection, request_id: int, asked: play_pb2.ListPlayers
    ) -> None:
        is_on = self._settings.player_list
        if (crowd := self._crowd(connection, request_id, asked.table_id, is_on=is_on)) is None:
            return

        async def answer() -> None:
            page, accepted = await crowd.page(asked.skip), game_pb2.OUTCOME_ACCEPTED
            connection.reply(play_pb2.Reply(id=request_id, outcome=accepted, players=page))

        if not 0 <= asked.skip < MOST_LISTED:
            why = f"skip must be from 0 to {MOST_LISTED - 1}."
            connection.refuse(request_id, Refusal.BROKEN_FRAME, why)
        elif wait := self._pages.take(connection.player_id) or crowd.seconds_until_page():
            connection.ask_to_retry(request_id, "Too many pages.", int(wait * 1000) + 2000)
        else:
            self._spawn(answer())

    def _crowd(
        self, connection: Connection, request_id: int, table_id: str, *, is_on: bool
    ) -> TableCrowd | None:
        table = self._hub.tables.get(table_id)
        if not is_on:
            connection.refuse(request_id, Refusal.SWITCHED_OFF)
        elif table is None or connection not in table.fan_out:
            connection.refuse(request_id, Refusal.NOT_AT_TABLE)
        else:
            return self._hub.crowds[table_id]
        return None

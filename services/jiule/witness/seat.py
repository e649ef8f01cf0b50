"""Gets a table's states as a player does, or by asking over HTTP where guests may not sit."""

import asyncio
from collections.abc import Callable
from typing import Final, TypeAlias

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import DecodeError

from jiule.client import Client, Refused
from jiule.client.web import WebError, new_session, request
from jiule.runtime.errors import SetupError
from jiule.v1 import game_pb2, play_pb2

_POLL_SECONDS: Final = 0.2

See: TypeAlias = Callable[[game_pb2.TableState], None]


async def watch_for_ever(url: str, table_id: str, see: See, say: Callable[[str], None]) -> None:
    """Outlives any number of lost connections."""
    try:
        try:
            client = await Client.guest(url, bot=True)
        except WebError as error:
            if error.status != 403:
                raise
            say("this server takes no guests, so the table is read over HTTP five times a second")
            await _poll_for_ever(f"{url}/v1/tables/{table_id}", see)
        else:
            await _sit_for_ever(client, table_id, see)
    except Refused as refused:
        raise SetupError(f"{table_id}: the server turned the witness away: {refused}") from None
    except (DecodeError, ParseError) as error:
        raise SetupError(f"{url}: it sent something that is not a table's state: {error}") from None


async def _sit_for_ever(client: Client, table_id: str, see: See) -> None:
    def hear(frame: play_pb2.ServerFrame) -> None:
        if frame.HasField("table"):
            see(frame.table)

    client.on_frame = hear
    async with client:
        await client.join(table_id)
        try:
            # No table is ever in this phase, so it ends only by raising.
            await client.wait_for_phase(table_id, game_pb2.PHASE_UNSPECIFIED)
        except Refused as refused:
            if refused.refusal != game_pb2.REFUSAL_TABLE_RETIRED:
                raise
        await asyncio.Event().wait()


async def _poll_for_ever(url: str, see: See) -> None:
    async with new_session() as http:
        while True:
            try:
                fields = await request(http, "GET", url)
            except WebError as error:
                if not error.passing:
                    raise
                await asyncio.sleep(error.retry_after_seconds)
            else:
                see(ParseDict(fields, game_pb2.TableState(), ignore_unknown_fields=True))
                await asyncio.sleep(_POLL_SECONDS)

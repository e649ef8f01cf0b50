"""The gRPC methods by which other services learn the rooms, and operators change them."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Final

from jiule.rules.powers import Power, may
from jiule.runtime.clock import now_ms
from jiule.runtime.codes import Code, WarningCode
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Stale, Unavailable
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.beats import until_beat
from jiule.runtime.rpc.known_rooms import WATCH_SECONDS
from jiule.runtime.rpc.operators import holder_of
from jiule.runtime.rpc.server import Context
from jiule.runtime.rpc.wire import optional_field, warn
from jiule.runtime.settings.model import Settings
from jiule.table.orders import Window
from jiule.table.rooms import changing, store
from jiule.table.rooms.catalog import EVERYTHING, Catalog, Changes
from jiule.table.rooms.live import LiveRooms
from jiule.table.rooms.surprises import some_of, surprises
from jiule.table.rooms.wire import catalog_to_wire, entry_to_wire, known_table_to_wire
from jiule.v1 import game_pb2
from jiule.v1 import rooms_pb2 as pb
from jiule.v1.rooms_pb2_grpc import RoomsServiceServicer
from jiule.v1.staff_pb2 import Operator

if TYPE_CHECKING:
    from jiule.v1.staff_pb2_grpc import StaffServiceAsyncStub

_REPLICAS_SECONDS: Final = 1.5


class RoomsApi(RoomsServiceServicer):
    def __init__(
        self,
        settings: Settings,
        database: Database,
        rooms: LiveRooms,
        staff: "StaffServiceAsyncStub",
        on_change: Callable[[], None],
    ) -> None:
        self._on_change = on_change
        self._settings = settings
        self._database = database
        self._rooms = rooms
        self._staff = staff
        self._newest = pb.WatchRoomsResponse()
        rooms.listeners.append(self._note)

    async def WatchRooms(
        self, request: pb.WatchRoomsRequest, context: Context
    ) -> pb.WatchRoomsResponse:
        if not request.digest:
            async with self._database.transaction(snapshot=True) as connection:
                return _with_digest(await self._rooms.read(connection))
        if self._newest.digest in ("", request.digest):
            await self._rooms.wait_for_change(until_beat(WATCH_SECONDS))
        if self._newest.digest in ("", request.digest):
            return pb.WatchRoomsResponse(digest=request.digest)
        return self._newest

    async def ChangeRooms(
        self, request: pb.ChangeRoomsRequest, context: Context
    ) -> pb.ChangeRoomsResponse:
        # A new table's house is given coins, so the office's word is not enough.
        operator = await self._operator_of(request, Power.ADMINISTER)
        async with self._database.transaction() as connection:
            revision = await store.next_revision(connection)
            response = await self._checked_change(connection, request, operator)
        self._on_change()
        if warning := await self._until_played_by(revision):
            warn(response, *warning)
        return response

    async def PreviewChange(
        self, request: pb.PreviewChangeRequest, context: Context
    ) -> pb.PreviewChangeResponse:
        operator = await self._operator_of(request.request, Power.READ_BOOKS)
        async with self._database.transaction() as connection:
            await connection.execute("SAVEPOINT preview")
            await store.next_revision(connection)
            response = await self._checked_change(connection, request.request, operator)
            await connection.execute("ROLLBACK TO preview")
        return pb.PreviewChangeResponse(response=response)

    async def ListTables(
        self, request: pb.ListTablesRequest, context: Context
    ) -> pb.ListTablesResponse:
        async with self._database.browsing() as connection:
            rows = await store.played_tables(connection)
        tables = (known_table_to_wire(self._rooms.catalog, row) for row in rows)
        return pb.ListTablesResponse(tables=tables)

    async def _operator_of(self, request: pb.ChangeRoomsRequest, needs: Power) -> Operator:
        operator = await holder_of(request.operator_token, self._settings, self._staff)
        if not (operator and operator.state == "active" and may(operator, needs)):
            raise Forbidden("this credential may not change the rooms", code=Code.WRONG_SCOPE)
        return operator

    async def _checked_change(
        self, connection: Connection, request: pb.ChangeRoomsRequest, operator: Operator
    ) -> pb.ChangeRoomsResponse:
        before = await self._rooms.read(connection)
        response = await self._change(connection, before, request)
        if request.WhichOneof("change") in ("set", "reset"):
            after = await self._rooms.read(connection)
            changing.check_funding(before, after, operator, self._settings)
        return response

    def _note(self, catalog: Catalog) -> None:
        self._newest = _with_digest(catalog)

    async def _change(
        self, connection: Connection, catalog: Catalog, request: pb.ChangeRoomsRequest
    ) -> pb.ChangeRoomsResponse:
        match request.WhichOneof("change"):
            case "set" | "reset" | "close":
                return await self._change_settings(connection, catalog, request)
            case "paused" | "notice":
                return await _control(connection, catalog, request)
            case "schedule":
                return await _schedule(connection, catalog, request)
            case "cancel_maintenance_id":
                if not await store.drop_window(connection, request.cancel_maintenance_id):
                    raise NotFound(
                        "there is no such maintenance: it is over, or was cancelled",
                        code=Code.NO_SUCH_MAINTENANCE,
                    )
                return pb.ChangeRoomsResponse()
            case _:
                raise Conflict("no change is named")

    async def _change_settings(
        self, connection: Connection, catalog: Catalog, request: pb.ChangeRoomsRequest
    ) -> pb.ChangeRoomsResponse:
        room_id, entry = request.room_id, catalog.rooms.get(request.room_id)
        before = entry.changes if entry else Changes()
        if optional_field(request, "expected_version") not in (None, before.version):
            raise Stale(f"the room is at version {before.version}")
        if request.HasField("set"):
            changing.check_no_lookalike(catalog, room_id)
            after = changing.with_settings(entry, room_id, json.loads(request.set.settings))
        elif request.HasField("reset"):
            after = changing.with_reset(changing.entry_of(catalog, room_id), request.reset.keys)
        else:
            after = changing.with_closing(changing.entry_of(catalog, room_id))
        if after != before:
            await store.save(connection, room_id, after)
        changed = await self._rooms.read(connection)
        room = entry_to_wire(changed, changed.rooms[room_id])
        response = pb.ChangeRoomsResponse(repeated=after == before, room=room)
        if not request.HasField("close"):
            for warning in surprises(catalog, changed, room_id):
                warn(response, *warning)
        return response

    async def _until_played_by(self, revision: int) -> tuple[WarningCode, str] | None:
        """The change is stored, so nothing here may fail it."""
        with suppress(TimeoutError, Unavailable):
            async with asyncio.timeout(_REPLICAS_SECONDS):
                while True:
                    async with self._database.statements() as connection:
                        if await store.is_played_by_all(connection, revision):
                            return None
                    await asyncio.sleep(0.05)
        return (
            WarningCode.NOT_HEARD_YET,
            "it is stored, but a replica of the table service has yet to hear of it",
        )


def _with_digest(catalog: Catalog) -> pb.WatchRoomsResponse:
    """Replicas that have the same file give the same digest, whenever each read the database."""
    settings = [entry.base.model_dump() for entry in catalog.rooms.values()]
    digest = sha256(json.dumps([settings, catalog.era, catalog.revision]).encode()).hexdigest()
    return pb.WatchRoomsResponse(
        catalog=catalog_to_wire(catalog), digest=digest, revision=catalog.revision
    )


async def _control(
    connection: Connection, catalog: Catalog, request: pb.ChangeRoomsRequest
) -> pb.ChangeRoomsResponse:
    room_id = request.room_id
    before = changing.entry_of(catalog, room_id).changes if room_id else catalog.everything
    changing.check_expected(
        "the room" if room_id else "everything",
        before.paused,
        before.notice,
        optional_field(request, "expected_paused"),
        optional_field(request, "expected_notice"),
    )
    if request.HasField("paused"):
        after = replace(before, paused=request.paused)
    else:
        after = replace(before, notice=request.notice)
    await store.save(connection, room_id, after)
    response = pb.ChangeRoomsResponse(repeated=after == before)
    resumed = request.HasField("paused") and not request.paused
    if resumed and (paused := await _still_paused(connection, catalog, room_id)):
        words = f"these have a pause of their own, which stays: {some_of(paused)}"
        warn(response, WarningCode.STILL_PAUSED, words)
    return response


async def _still_paused(connection: Connection, catalog: Catalog, room_id: str) -> list[str]:
    entries = [catalog.rooms[room_id]] if room_id else list(catalog.rooms.values())
    entries = [one for one in entries if one.is_open]
    table_ids = [table_id for one in entries for table_id in catalog.table_ids(one)]
    if room_id:
        others = ["everything"] * catalog.everything.paused
    else:
        others = [f"room {one.settings.id}" for one in entries if one.changes.paused]
    alone = await store.tables_paused_alone(connection, table_ids)
    return [*others, *(f"table {table_id}" for table_id in alone)]


async def _schedule(
    connection: Connection, catalog: Catalog, request: pb.ChangeRoomsRequest
) -> pb.ChangeRoomsResponse:
    if request.room_id != EVERYTHING:
        changing.entry_of(catalog, request.room_id)
    asked = request.schedule
    wanted = Window(0, request.room_id, asked.starts_at_ms, asked.ends_at_ms, asked.text)
    twin = changing.twin_of(wanted, catalog.windows, now_ms())
    window = twin or replace(wanted, id=await store.add_window(connection, wanted))
    return pb.ChangeRoomsResponse(
        repeated=twin is not None, maintenance=game_pb2.Maintenance(**asdict(window))
    )

"""Opens, changes, pauses and closes rooms and tables, through the table service."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from jiule.office.credentials import Caller
from jiule.office.operations.parameters import Action, Parameters, length_ms, moment_ms
from jiule.office.operations.rooms import (
    NewMaintenance,
    Notice,
    OneMaintenance,
    OneTable,
    Pause,
    RoomAction,
    RoomChange,
    RoomPreview,
    RoomReset,
)
from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.known_rooms import KnownRooms
from jiule.runtime.rpc.peers import Peers
from jiule.runtime.rpc.wire import optional_field
from jiule.runtime.web.problems import Problem
from jiule.v1 import game_pb2, table_pb2
from jiule.v1 import rooms_pb2 as pb
from jiule.v1.operator_pb2 import Done

Request = pb.ChangeRoomsRequest


class Rooms:
    def __init__(self, peers: Peers, rooms: KnownRooms) -> None:
        self._peers = peers
        self._rooms = rooms

    async def rooms(self, _: Caller, asked: Parameters) -> pb.Catalog:
        return await self._rooms.refresh()

    async def tables(self, _: Caller, asked: Parameters) -> pb.ListTablesResponse:
        return await call(self._peers.rooms.ListTables, pb.ListTablesRequest())

    async def set_room(self, caller: Caller, asked: RoomChange) -> pb.ChangeRoomsResponse:
        return await self._change(
            caller, asked, set=Request.Set(settings=json.dumps(asked.settings))
        )

    async def preview_room(self, caller: Caller, asked: RoomPreview) -> pb.ChangeRoomsResponse:
        change = Request(operator_token=caller.token, room_id=asked.room_id)
        if asked.given("settings") is not None:
            change.set.settings = json.dumps(asked.settings)
        else:
            change.reset.SetInParent()
            change.reset.keys.extend(asked.drop.split(",") if asked.drop else [])
        with _mistakes_as_problems():
            request = pb.PreviewChangeRequest(request=change)
            return (await call(self._peers.rooms.PreviewChange, request)).response

    async def reset_room(self, caller: Caller, asked: RoomReset) -> pb.ChangeRoomsResponse:
        return await self._change(caller, asked, reset=Request.Reset(keys=asked.keys))

    async def close_room(self, caller: Caller, asked: RoomAction) -> pb.ChangeRoomsResponse:
        return await self._change(caller, asked, close=Request.Close())

    async def pause(self, caller: Caller, asked: Pause) -> Done:
        return await self._control(caller, asked, paused=True)

    async def resume(self, caller: Caller, asked: Pause) -> Done:
        return await self._control(caller, asked, paused=False)

    async def notice(self, caller: Caller, asked: Notice) -> Done:
        return await self._control(caller, asked, notice=asked.text)

    pause_room, resume_room, notice_room = pause_all, resume_all, notice_all = pause, resume, notice

    async def schedule_maintenance(
        self, caller: Caller, asked: NewMaintenance
    ) -> pb.ChangeRoomsResponse:
        starts_at_ms = moment_ms(asked.starts)
        ends_at_ms = starts_at_ms + length_ms(asked.lasts)
        window = game_pb2.Maintenance(
            starts_at_ms=starts_at_ms, ends_at_ms=ends_at_ms, text=asked.text
        )
        return await self._change(caller, asked, schedule=window)

    async def cancel_maintenance(self, caller: Caller, asked: OneMaintenance) -> Done:
        return _done(await self._change(caller, asked, cancel_maintenance_id=asked.id))

    async def _control(self, caller: Caller, asked: Action, **wish: Any) -> Done:
        wish["expected_paused"] = asked.given("expected_paused")
        wish["expected_notice"] = asked.given("expected_text")
        if not isinstance(asked, OneTable):
            return _done(await self._change(caller, asked, **wish))
        request = table_pb2.ControlRequest(table_id=asked.table_id, **wish)
        response = await self._peers.ask_owner(lambda table: table.Control, request)
        return _done(response)

    async def _change(self, caller: Caller, asked: Action, **change: Any) -> pb.ChangeRoomsResponse:
        request = Request(
            operator_token=caller.token,
            room_id=asked.given("room_id"),
            expected_version=asked.given("expected_version"),
            **change,
        )
        with _mistakes_as_problems():
            response = await call(self._peers.rooms.ChangeRooms, request, 8)
        with suppress(Unavailable):
            await self._rooms.refresh()
        return response


@contextmanager
def _mistakes_as_problems() -> Iterator[None]:
    try:
        yield
    except Conflict as error:
        if error.details.get("reason") == "invalid":
            members = {key: value for key, value in error.details.items() if key != "reason"}
            raise Problem(422, str(error), 0, **members) from None
        raise


def _done(response: pb.ChangeRoomsResponse | table_pb2.ControlResponse) -> Done:
    warnings = {name: optional_field(response, name) for name in ("warning", "warning_codes")}
    return Done(repeated=response.repeated or None, **warnings)

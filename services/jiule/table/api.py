"""The table service's gRPC methods."""

from dataclasses import replace
from typing import Final

from jiule.runtime.clock import now_ms
from jiule.runtime.codes import WarningCode
from jiule.runtime.errors import Conflict, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.paging import NEWEST, page_size
from jiule.runtime.rpc.server import Context, methods_of
from jiule.runtime.rpc.wire import REFUSALS, optional_field, verdict_to_wire, warn
from jiule.table import store
from jiule.table.monitoring.load import Load
from jiule.table.ownership.leases import Leases
from jiule.table.restores.guard import Mark, RestoreGuard
from jiule.table.rooms.changing import check_expected
from jiule.table.round import why_it_never_opens
from jiule.v1 import rooms_pb2
from jiule.v1 import table_pb2 as pb
from jiule.v1.table_pb2_grpc import TableServiceServicer

CALLERS: Final = {
    "gateway": {
        "ForeseeRound",
        "LeaveTable",
        "ChangeBank",
        "Attend",
        "ShareCrowd",
        "ListRounds",
        "ListProofs",
        "Testify",
        "WatchRooms",
    },
    "office": {
        "Attend",
        "ListStates",
        "ListRounds",
        "ListProofs",
        "Control",
        "GetCondition",
        *methods_of(rooms_pb2),
    },
}

_LONGEST_WAIT_MS: Final = 2000
_CROWD_WAIT_SECONDS: Final = 7


class TableApi(TableServiceServicer):
    def __init__(self, database: Database, leases: Leases, guard: RestoreGuard, load: Load) -> None:
        self._load = load
        self._guard = guard
        self._database = database
        self._leases = leases

    async def ForeseeRound(
        self, request: pb.ForeseeRoundRequest, context: Context
    ) -> pb.ForeseeRoundResponse:
        driver = self._leases.owned(request.table_id).driver
        if refusal := why_it_never_opens(driver.stored, driver.surroundings(), request.round):
            return pb.ForeseeRoundResponse(refusal=REFUSALS[refusal])
        return pb.ForeseeRoundResponse()

    async def LeaveTable(
        self, request: pb.LeaveTableRequest, context: Context
    ) -> pb.LeaveTableResponse:
        requests = self._leases.owned(request.table_id)
        left = await requests.leave(set(request.player_ids), judged=request.judged)
        return pb.LeaveTableResponse(left=left)

    async def ChangeBank(
        self, request: pb.ChangeBankRequest, context: Context
    ) -> pb.ChangeBankResponse:
        if request.change == pb.BANK_CHANGE_UNSPECIFIED:
            raise Conflict("no change is named")
        requests = self._leases.owned(request.table_id)
        amount = request.amount if request.HasField("amount") else None
        refusal = await requests.change_bank(request.player_id, request.change, amount)
        return pb.ChangeBankResponse(verdict=verdict_to_wire(refusal))

    async def Attend(self, request: pb.AttendRequest, context: Context) -> pb.AttendResponse:
        driver = self._leases.owned(request.table_id).driver
        if request.gateway_id:
            driver.presence.report(request.gateway_id, request.player_count, now_ms())
            driver.presence.saw(request.present_ids, now_ms())
        if driver.presence.player_count(now_ms()) != driver.state.player_count:
            driver.publish_soon()
        wait_ms = min(request.wait_ms, _LONGEST_WAIT_MS)
        await driver.wait_for_news(request.epoch, request.version, wait_ms / 1000)
        if not driver.state.version:
            raise Unavailable("the table is starting")
        return pb.AttendResponse(state=driver.state)

    async def ListStates(
        self, request: pb.ListStatesRequest, context: Context
    ) -> pb.ListStatesResponse:
        states = [one.state for one in self._leases.drivers() if one.state.version]
        return pb.ListStatesResponse(states=states, owners=self._leases.other_owners())

    async def ShareCrowd(
        self, request: pb.ShareCrowdRequest, context: Context
    ) -> pb.ShareCrowdResponse:
        crowd = self._leases.owned(request.table_id).driver.crowd
        crowd.put(request.gateway_id, request.sample, now_ms())
        # A second at a time, so that a table that has moved is soon followed.
        for _ in range(_CROWD_WAIT_SECONDS):
            if self._leases.owned(request.table_id).driver.crowd.version != request.version:
                break
            await crowd.wait_for_change(1)
        return pb.ShareCrowdResponse(
            samples=crowd.others(request.gateway_id), version=crowd.version
        )

    async def Control(self, request: pb.ControlRequest, context: Context) -> pb.ControlResponse:
        driver = self._leases.owned(request.table_id).driver
        table = before = driver.draft
        expected = (optional_field(request, f"expected_{name}") for name in ("paused", "notice"))
        check_expected("the table", table.paused, table.notice, *expected)
        if request.HasField("paused"):
            table = replace(table, paused=request.paused)
        if request.HasField("notice"):
            table = replace(table, notice=request.notice)
        await driver.change(table)
        driver.publish()
        response = pb.ControlResponse(repeated=table == before, state=driver.state)
        if request.HasField("paused") and not request.paused and driver.orders.paused:
            warn(
                response,
                WarningCode.STILL_PAUSED,
                "its room or everything is paused, and that pause stays",
            )
        return response

    async def ListRounds(
        self, request: pb.ListRoundsRequest, context: Context
    ) -> pb.ListRoundsResponse:
        async with self._database.browsing() as connection:
            rounds = await store.finished_rounds(
                connection, request.table_id, request.before or NEWEST, page_size(request.limit)
            )
            through = await store.dropped_through(connection, request.table_id)
        return pb.ListRoundsResponse(rounds=rounds, archived_through=through)

    async def ListProofs(
        self, request: pb.ListProofsRequest, context: Context
    ) -> pb.ListProofsResponse:
        async with self._database.browsing() as connection:
            proofs = await store.proofs(connection, request.table_id, request.first, request.last)
            through = await store.dropped_through(connection, request.table_id)
        return pb.ListProofsResponse(proofs=proofs, archived_through=through)

    async def Testify(self, request: pb.TestifyRequest, context: Context) -> pb.TestifyResponse:
        await self._guard.hear(map(Mark.of_state, request.states), "a gateway")
        return pb.TestifyResponse()

    async def GetCondition(
        self, request: pb.GetConditionRequest, context: Context
    ) -> pb.GetConditionResponse:
        return pb.GetConditionResponse(halted=self._guard.halted_as, load=self._load.ratio())

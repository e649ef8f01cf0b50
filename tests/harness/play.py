"""Short words for playing in tests."""

import asyncio
import base64
import itertools
import secrets

from jiule.v1 import game_pb2 as pb

SHUN, TIAN, DAO, BRIDGE, SHUN_CORNER, DAO_CORNER = range(1, 7)
PAYS = {pb.AREA_RESULT_WIN: 1, pb.AREA_RESULT_PUSH: 0, pb.AREA_RESULT_LOSE: -1}


def verdict(reply):
    if reply.outcome == pb.OUTCOME_RETRY:
        return "RETRY"
    return pb.Refusal.Name(reply.refusal).removeprefix("REFUSAL_") if reply.refusal else "ACCEPTED"


async def fresh(client, table_id="t", phase=pb.PHASE_BETTING, banker=None):
    """Waits for a phase that has most of its time left."""

    def found():
        state = client.tables[table_id]
        length_ms = state.room.betting_ms if phase == pb.PHASE_BETTING else state.room.waiting_ms
        roomy = state.phase_ends_at_ms - client.server_time_ms() > 0.7 * length_ms
        banked = banker is None or state.banker.player_id == banker.player_id
        return state if state.phase == phase and roomy and banked else None

    return await client.wait_for(found)


async def paused(site, client, table_id="t"):
    """Pauses the table, and waits for its round to end."""
    status, answer = await site.operate("POST", f"/v1/tables/{table_id}/pause")
    assert status == 200, answer
    await client.wait_for(lambda: client.tables[table_id].paused)


async def coins(client):
    me = await client.get("/v1/me")
    return int(me["available"]), int(me["held"])


async def results_of(client, table_id, round):
    """What one coin won on each area, by area number."""
    state = client.tables
    await client.wait_for(lambda: (state[table_id].round, state[table_id].phase) >= (round, 3))
    listed = await client.get(f"/v1/tables/{table_id}/rounds?before={round + 1}&limit=1")
    names = listed["rounds"][0]["deal"]["results"]
    return {area: PAYS[pb.AreaResult.Value(name)] for area, name in enumerate(names, 1)}


class Socket:
    """A bare JSON socket, as an outside program would write it."""

    def __init__(self, ws):
        self.ws = ws
        self.frames = []
        self._ids = itertools.count(1)

    @classmethod
    async def open(cls, site, token=None, url=None, **options):
        url = f"{url or site.url}/v1/play"
        ws = await site.http.ws_connect(url, protocols=["jiule.v1.json"], **options)
        site.stack.push_async_callback(ws.close)
        socket = cls(ws)
        if token:
            assert (await socket.ask(hello={"token": token}))["outcome"] == "OUTCOME_ACCEPTED"
        return socket

    @classmethod
    async def as_guest(cls, site, table_id=None, **options):
        _, session = await site.ask("POST", "/v1/guests", {"name": "甲"})
        socket = await cls.open(site, session["token"], **options)
        socket.session = session
        if table_id:
            await socket.ask(join={"tableId": table_id})
        return socket

    async def ask(self, **request):
        await self.ws.send_json({"id": (request_id := next(self._ids)), **request})
        return await self.next("reply", lambda reply: reply["id"] == request_id)

    async def next(self, kind, wanted=lambda _: True):
        async with asyncio.timeout(30):
            while True:
                self.frames.append(frame := await self.ws.receive_json())
                if kind in frame and wanted(frame[kind]):
                    return frame[kind]

    async def close_code(self):
        async with asyncio.timeout(30):
            async for _ in self.ws:
                pass
        return self.ws.close_code


def json_bet(round, table_id="t", **changes):
    bet_id = base64.b64encode(secrets.token_bytes(16)).decode()
    bet = {"tableId": table_id, "round": str(round), "betId": bet_id, "area": "AREA_SHUN"}
    return {**bet, "amount": "100", **changes}

"""Records what a real gateway sends one player, for web/test/tampering/ to give to the page."""

import asyncio
import base64
from collections import Counter

from google.protobuf.json_format import MessageToDict

from jiule.runtime.clock import now_ms
from jiule.v1 import game_pb2
from jiule.v1.play_pb2 import ClientFrame, Hello, Join, ServerFrame
from tests.harness.waiting import until


class Recording:
    def __init__(self, site, player, table_id):
        self._site, self._session, self._table_id = site, player.session, table_id
        self._start_ms = now_ms()
        self._requests, self._kinds = [], Counter()
        self.events = []
        """Each is a time, and a frame or a key that was pressed."""
        self.answers = {}

    @property
    def frames(self):
        return {at: one for at, (_, one) in enumerate(self.events) if isinstance(one, ServerFrame)}

    async def sit_down(self):
        url = f"{self._site.url}/v1/play"
        self._socket = await self._site.http.ws_connect(url, protocols=["jiule.v1.proto"])
        self._listening = asyncio.create_task(self._listen())
        self._site.stack.push_async_callback(self.stop)
        await self._ask(hello=Hello(token=self._session.token))
        await self._ask(join=Join(table_id=self._table_id, with_crowd=True))

    async def bet(self, round, area, amount):
        self.events.append((now_ms(), str(area)))
        bet_id = bytes([self._kinds["bet"] + 1] * 16)
        fields = {"table_id": self._table_id, "round": round, "area": area, "amount": amount}
        await self._ask(bet=game_pb2.Bet(bet_id=bet_id, **fields))

    async def stop(self):
        await self._socket.close()
        await self._listening

    async def fetch(self, path):
        headers = {"Authorization": f"Bearer {self._session.token}"}
        async with self._site.http.get(self._site.url + path, headers=headers) as answer:
            self.answers[path] = answer.status, await answer.text()

    def event(self, at, frame):
        """As the replayer takes it, at the time of the event that it stands for."""
        at_ms, recorded = self.events[at]
        if isinstance(frame, str):
            return {"atMs": at_ms, "key": frame}
        replies_to = self._requests[recorded.reply.id - 1] if recorded.HasField("reply") else None
        text = base64.b64encode(frame.SerializeToString()).decode()
        return {"atMs": at_ms, "base64": text, "repliesTo": replies_to}

    def for_the_replayer(self, past_round):
        return {
            "session": MessageToDict(self._session),
            "tableId": self._table_id,
            "startMs": self._start_ms,
            "events": [self.event(at, one) for at, (_, one) in enumerate(self.events)],
            "answers": self.answers,
            "pastRound": past_round,
        }

    async def _ask(self, **request):
        [kind] = request
        self._kinds[kind] += 1
        self._requests.append(f"{kind} {self._kinds[kind]}")
        id = len(self._requests)
        await self._socket.send_bytes(ClientFrame(id=id, **request).SerializeToString())

        async def reply():
            return [one.reply for one in self.frames.values() if one.reply.id == id]

        assert (await until(reply))[0].outcome == game_pb2.OUTCOME_ACCEPTED

    async def _listen(self):
        async for message in self._socket:
            self.events.append((now_ms(), ServerFrame.FromString(message.data)))

"""How long play stands still, as one player sees it."""

import asyncio
import time

from jiule.v1 import game_pb2 as pb
from jiule.v1.play_pb2 import ClientFrame, Ping


class Stalls:
    """It times each phase's end, a ping, and a bet that is too small to be accepted."""

    def __init__(self, client, table_id, chain):
        self.client, self.table_id, self.chain = client, table_id, chain
        self.worst = 0.0

    def take(self):
        worst, self.worst = self.worst, 0.0
        return worst

    async def watch(self):
        await self.client.join(self.table_id)
        await asyncio.gather(self._time_bets(), self._time_pings(), self._time_phases())

    async def _time_pings(self):
        """Between two rounds' betting, only these notice that the gateways have gone."""
        while True:
            started = time.monotonic()
            await self.client.send(ClientFrame(ping=Ping()))
            self.worst = max(self.worst, time.monotonic() - started)
            await asyncio.sleep(0.5)

    async def _time_bets(self):
        while True:
            state, started = self.client.tables[self.table_id], time.monotonic()
            if state.phase == pb.PHASE_BETTING and time.time() * 1000 < state.closes_at_ms:
                await self.client.bet(self.table_id, state.round, pb.AREA_SHUN, 1)
                self.worst = max(self.worst, time.monotonic() - started)
            await asyncio.sleep(0.2)

    async def _time_phases(self):
        while True:
            state = self.client.tables[self.table_id]
            due_ms = state.phase_ends_at_ms
            if state.phase == pb.PHASE_BETTING:
                due_ms = self.chain.due_at_ms(state.commitment_parts.beacon_round)
            self.worst = max(self.worst, time.time() - due_ms / 1000)
            await asyncio.sleep(0.05)

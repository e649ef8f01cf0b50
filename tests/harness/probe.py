"""Measures how long bets wait, by repeating one bet, which must go the whole way each time."""

import asyncio
import time

from tests.harness.play import SHUN, fresh, verdict


class Probe:
    def __init__(self, client, table_id):
        self.client, self.table_id = client, table_id
        self.longest = 0.0
        self.latest_phase = 0.0
        self._answered = asyncio.Event()
        self._seen = client.tables[table_id]
        client.on_frame = self._heard

    def _heard(self, frame):
        state, before = frame.table, self._seen
        if state.round:
            self._seen = state
            if (state.round, state.phase) > (before.round, before.phase):
                late = time.time() - before.phase_ends_at_ms / 1000
                self.latest_phase = max(self.latest_phase, late)

    async def run(self):
        state = await fresh(self.client, self.table_id)
        while True:
            started = time.monotonic()
            reply = await self.client.bet(self.table_id, state.round, SHUN, 1, b"the probe's bet.")
            assert verdict(reply) in ("BELOW_MINIMUM_BET", "BETTING_CLOSED")
            self.longest = max(self.longest, time.monotonic() - started)
            self._answered.set()
            await asyncio.sleep(0.05)

    async def recovered(self):
        """Waits for more answers. Returns the longest wait and the latest phase so far."""
        async with asyncio.timeout(60):
            for _ in range(2):
                self._answered.clear()
                await self._answered.wait()
            await self.client.wait_for(lambda: self._seen.phase_ends_at_ms > time.time() * 1000)
        worst = self.longest, self.latest_phase
        self.longest = self.latest_phase = 0.0
        return worst

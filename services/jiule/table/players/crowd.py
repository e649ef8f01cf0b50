"""Lets a table's gateways see each other's samples of its crowd. Nothing here is stored."""

import asyncio
from contextlib import suppress
from typing import Final

from jiule.v1 import table_pb2

_SAMPLE_LASTS_MS: Final = 15_000


class CrowdSamples:
    def __init__(self, now_ms: int) -> None:
        self.version = now_ms
        """Starts from the clock, so that it differs from any that the last owner gave."""
        self._samples: dict[str, tuple[table_pb2.CrowdSample, int]] = {}
        self._changed = asyncio.Event()

    def put(self, gateway_id: str, sample: table_pb2.CrowdSample, now_ms: int) -> None:
        before = {key: one for key, (one, _) in self._samples.items()}
        self._samples[gateway_id] = sample, now_ms
        self._samples = {
            key: (one, at_ms)
            for key, (one, at_ms) in self._samples.items()
            if now_ms - at_ms < _SAMPLE_LASTS_MS
        }
        if before != {key: one for key, (one, _) in self._samples.items()}:
            self.version += 1
            self._changed.set()
            self._changed = asyncio.Event()

    def others(self, gateway_id: str) -> list[table_pb2.CrowdSample]:
        return [one for key, (one, _) in self._samples.items() if key != gateway_id]

    async def wait_for_change(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

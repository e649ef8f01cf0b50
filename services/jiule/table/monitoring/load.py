"""How much of what this replica can carry its tables take, which shows before rounds run late."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from statistics import fmean
from typing import Final

import psutil

from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.service import Service

_SAMPLE_SECONDS: Final = 1
_SAMPLES: Final = 15
# With fewer, whatever is busy is not the tables' doing.
_LEAST_TABLES: Final = 10
_LEAST_OWN_SHARE: Final = 0.2


def load_of(own_core: float, all_cores: float, connections: float) -> float:
    """Each is the share in use. Busy cores count only if the tables are a real part of the work."""
    return min(1, max(own_core, connections, all_cores * (own_core >= _LEAST_OWN_SHARE)))


class Load:
    def __init__(
        self, service: Service, table_count: Callable[[], int], connections: Callable[[], float]
    ) -> None:
        self._table_count = table_count
        self._connections = connections
        self._samples: deque[tuple[float, float, float]] = deque(maxlen=_SAMPLES)
        gauge = service.gauge(
            "table_load_ratio", "How much of its capacity a replica's tables use."
        )
        gauge.set_function(self.ratio)

    def ratio(self) -> float:
        if len(self._samples) < _SAMPLES // 3:
            return 0
        return load_of(*map(fmean, zip(*self._samples, strict=True)))

    async def sample_for_ever(self) -> None:
        while True:
            if self._table_count() < _LEAST_TABLES:
                self._samples.clear()
                await next_beat(5 * _SAMPLE_SECONDS)
                continue
            started, used = time.monotonic(), time.process_time()
            psutil.cpu_percent()
            await asyncio.sleep(_SAMPLE_SECONDS)
            own = (time.process_time() - used) / (time.monotonic() - started)
            self._samples.append((own, psutil.cpu_percent() / 100, min(1, self._connections())))

import asyncio
import gc
import os
import secrets
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import uvloop

from bench import bets, crowds, fan_out, settlement
from bench.rig import Rig, feel_pace, spread
from jiule.local.kafka import Kafka
from jiule.local.postgres import Postgres

ROWS = {
    row.__name__.replace("_", "-"): row
    for row in (
        fan_out.fan_out, bets.bets, settlement.settlement, settlement.history, crowds.crowd,
        crowds.cover, crowds.far, crowds.stampede, crowds.tables, crowds.soak,
    )
}  # fmt: skip


async def measure(names, folder):
    async with AsyncExitStack() as stack:
        postgres, kafka = Postgres(folder / "pg", secrets.token_hex(16)), Kafka(folder / "kafka")
        stack.push_async_callback(postgres.stop), stack.push_async_callback(kafka.stop)
        await asyncio.gather(postgres.start(), kafka.start())
        for name in names:
            print(f"\n## {name}", flush=True)
            paces = []
            gauge = asyncio.create_task(feel_pace(paces))
            async for line in ROWS[name](Rig(postgres, kafka)):
                print(line, flush=True)
            gauge.cancel()
            print(f"The machine's pace: {spread(paces, ' ms', 2)} for a fixed loop", flush=True)


if __name__ == "__main__":
    if not ROWS.keys() >= set(sys.argv[1:]):
        sys.exit(f"the rows are: {', '.join(ROWS)}")
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    gc.set_threshold(100_000)
    with tempfile.TemporaryDirectory(prefix="jiule-bench-") as folder:
        uvloop.run(measure(sys.argv[1:] or ROWS, Path(folder)))

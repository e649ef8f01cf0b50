"""Tells the table service how far the tables had got, so that it can find out a restore."""

import heapq
from collections.abc import Collection
from typing import Final

from jiule.gateway.tables.live_table import LiveTable
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.retried import Retried
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import table_pb2

# A table service that has been away waits only 2 s for witnesses.
_SECONDS: Final = 1
_QUICK_SECONDS: Final = 0.5
_QUICK_TURNS: Final = 10
# One table that is ahead of the database is enough, and the last to change are the likeliest.
_MOST_TABLES: Final = 4


async def testify_for_ever(tables: Collection[LiveTable], peers: Peers, retried: Retried) -> None:
    quick_turns = _QUICK_TURNS
    while True:
        await next_beat(_QUICK_SECONDS if quick_turns else _SECONDS)
        request = table_pb2.TestifyRequest()
        shown = (table.state for table in tables if table.state)
        for state in heapq.nlargest(_MOST_TABLES, shown, key=lambda one: one.server_time_ms):
            request.states.add(
                table_id=state.table_id,
                round=state.round,
                commitment=state.commitment,
                seal=state.seal if state.HasField("seal") else None,
            )
        if request.states:
            left, quick_turns = quick_turns, _QUICK_TURNS
            with retried:
                await call(peers.tables.Testify, request, 1)
                quick_turns = max(0, left - 1)

import asyncio
from contextlib import asynccontextmanager

from jiule.v1 import game_pb2 as pb
from tests.harness.bookkeeper import Bookkeeper, stop_and_check
from tests.harness.waiting import until


@asynccontextmanager
async def playing(site, table_id="t", count=3):
    """Bots play while the block runs. Afterwards, every record of theirs must be right."""
    keepers = [Bookkeeper(await site.player(), table_id, n, banks=False) for n in range(count)]
    tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]

    async def bets_flow():
        """Returns once a bet made from now on has been accepted."""
        client = keepers[0].client
        async with asyncio.timeout(45):
            while True:
                state = await client.wait_for_phase(table_id, pb.PHASE_BETTING)
                if not (await client.bet(table_id, state.round, 1, 100)).refusal:
                    keepers[0].accepted[state.round].append((1, 100))
                    return state
                await asyncio.sleep(0.2)

    try:
        await until(lambda: hasattr(keepers[0], "starting_coins"))
        await bets_flow()
        yield bets_flow
        await bets_flow()
        await stop_and_check(keepers, tasks)
    finally:
        for task in tasks:
            task.cancel()

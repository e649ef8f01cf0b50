"""A program written against the last release: its own bots, on its own Python client."""

import asyncio
import runpy
import sys
from contextlib import AsyncExitStack

from jiule.client import Client

# By its path, since its package imports pytest, which the release is installed without.
bots = runpy.run_path(f"{sys.argv[1]}/tests/harness/bookkeeper.py")
Bookkeeper, stop_and_check = bots["Bookkeeper"], bots["stop_and_check"]


async def main(table_id, *urls):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(await Client.guest(urls)) for _ in range(3)]
        keepers = [Bookkeeper(one, table_id, n, banks=n == 0) for n, one in enumerate(clients)]
        tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]
        for keeper in keepers:
            await keeper.client.wait_for(lambda keeper=keeper: keeper.results)
        await stop_and_check(keepers, tasks)


asyncio.run(main(*sys.argv[2:]))

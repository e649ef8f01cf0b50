"""A program written against the release: its bots, which use only the public packages."""

import asyncio
import sys
from contextlib import AsyncExitStack

sys.path.insert(0, sys.argv[1])

from jiule.client import Client
from tests.harness.bookkeeper import Bookkeeper, stop_and_check


async def main(table_id, *urls):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(await Client.guest(urls)) for _ in range(3)]
        keepers = [Bookkeeper(one, table_id, n, banks=n == 0) for n, one in enumerate(clients)]
        tasks = [asyncio.create_task(keeper.play()) for keeper in keepers]
        for keeper in keepers:
            await keeper.client.wait_for(lambda keeper=keeper: keeper.results)
        print("playing", flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        await stop_and_check(keepers, tasks)


asyncio.run(main(*sys.argv[2:]))

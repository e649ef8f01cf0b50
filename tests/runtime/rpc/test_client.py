import asyncio

import grpc
import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.rpc.client import call
from tests.harness.proxy import Proxy


@pytest.mark.parametrize("in_flight", [False, True])
async def test_a_call_on_a_channel_that_is_closed(postgres, in_flight):
    async with Proxy(postgres.port) as silent:
        silent.cut()
        channel = grpc.aio.insecure_channel(silent.address)
        method = channel.unary_unary("/any/thing")
        calling = asyncio.create_task(call(method, b"") if in_flight else asyncio.sleep(0))
        await asyncio.sleep(0)
        await channel.close()
        with pytest.raises(Unavailable):
            await (calling if in_flight else call(method, b""))

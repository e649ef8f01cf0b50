import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from jiule.chart.kubernetes import Namespace
from jiule.runtime.errors import SetupError


async def test_a_passing_failure_of_the_api_is_tried_again_and_a_refusal_is_not():
    statuses = [503, 429, 200, 403, 200]

    async def answer(_):
        return web.json_response({"message": "no"}, status=statuses.pop(0))

    app = web.Application()
    app.router.add_get("/{any:.*}", answer)
    async with TestServer(app) as server, aiohttp.ClientSession(server.make_url("")) as http:
        await Namespace("games", http).get("deployments", "wallet")
        with pytest.raises(SetupError):
            await Namespace("games", http).get("deployments", "wallet")
    assert statuses == [200]

"""A drand relay on loopback that signs with its own key, and can be slow, down or wrong."""

import asyncio
import secrets
import time

from aiohttp import web
from py_arkworks_bls12381 import G2Point, Scalar

from jiule.fairness.beacon import Chain, message_point
from jiule.local.children import free_port


class Beacon:
    def __init__(self):
        self._secret = Scalar(secrets.randbits(250))
        key = (G2Point() * self._secret).to_compressed_bytes()
        self.chain = Chain(secrets.token_bytes(32), key, 1, int(time.time()) - 1000)

    def sign(self, round):
        return (message_point(round) * self._secret).to_compressed_bytes()

    def settings(self, *relays):
        chain = self.chain
        fields = {"hash": chain.hash.hex(), "public_key": chain.public_key.hex()}
        fields |= {"period": chain.period_seconds, "genesis_time": chain.genesis_seconds}
        return {"relays": [relay.url for relay in relays], "chain": fields}


class Relay:
    def __init__(self, beacon, mood="honest", host="127.0.0.1"):
        self.beacon, self.mood, self.port, self.asked = beacon, mood, free_port(), []
        self.host, self.url = host, f"http://{host}:{self.port}"

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get(f"/{self.beacon.chain.hash.hex()}/public/{{round}}", self._serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _serve(self, request):
        latest = int(time.time()) - self.beacon.chain.genesis_seconds + 1
        asked = request.match_info["round"]
        self.asked.append(asked)
        round = latest if asked == "latest" else int(asked)
        if self.mood == "slow":
            await asyncio.sleep(60)
        if self.mood in ("down", "empty") or round > latest:
            return web.Response(status={"down": 502, "empty": 200}.get(self.mood, 425))
        if self.mood == "behind":
            round -= 2
        signature = self.beacon.sign(round - (self.mood == "forged"))
        return web.json_response({"round": round, "signature": signature.hex()})

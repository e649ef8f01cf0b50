"""Fetches beacons from drand's HTTP relays. No relay is trusted: every answer is verified."""

import asyncio
import json
from typing import Final

import aiohttp
from cachetools import LRUCache

from jiule.runtime.clock import now_ms
from jiule.runtime.errors import Unavailable
from jiule.runtime.identity import HEADERS
from jiule.runtime.process.service import Service, cancel

_FETCH_SECONDS: Final = 2.5
_FRESH_MS: Final = 15_000
_MAX_BODY_BYTES: Final = 4096
_KEPT: Final = 64


class Relays:
    def __init__(self, service: Service) -> None:
        self.chain = service.settings.beacon.chain.to_chain()
        self._urls = [relay.rstrip("/") for relay in service.settings.beacon.relays]
        # `trust_env` honours HTTPS_PROXY and NO_PROXY.
        self._http = aiohttp.ClientSession(headers=HEADERS, trust_env=True)
        service.stack.push_async_callback(self._http.close)
        self._signatures: LRUCache[int, bytes] = LRUCache(_KEPT)
        self._fetching: dict[int | None, asyncio.Task[None]] = {}
        self._spawn = service.lifetime.spawn
        service.stack.push_async_callback(lambda: cancel(*self._fetching.values()))
        self._wait = service.histogram(
            "beacon_wait_seconds", "How long after it was due a round's beacon was used."
        )

    async def round_to_commit(self, closes_at_ms: int) -> int:
        """Raises Unavailable unless the beacon can be reached, and agrees with our clock."""
        if not self._fresh():
            await self._fetch(None)
        if not self._fresh():
            raise Unavailable("no relay has a recent beacon")
        # A clock this slow would go on taking bets after their beacon is out.
        if self.chain.due_at_ms(max(self._signatures)) > now_ms() + 1000:
            raise Unavailable("this machine's clock is more than a second behind the beacon")
        return self.chain.round_for(closes_at_ms)

    async def signature_of(self, chain_hash: bytes, beacon_round: int) -> bytes:
        """Waits a little for a beacon that is nearly due, and otherwise raises Unavailable."""
        if chain_hash != self.chain.hash:
            raise Unavailable(f"the round needs the beacon chain {chain_hash.hex()}")
        due_at_ms = self.chain.due_at_ms(beacon_round)
        await asyncio.sleep(min(1, max(0, due_at_ms - now_ms()) / 1000))
        if beacon_round not in self._signatures and now_ms() >= due_at_ms - 5:
            await self._fetch(beacon_round)
        if beacon_round not in self._signatures:
            raise Unavailable(f"no relay has beacon {beacon_round} yet")
        self._wait.observe(max(0, now_ms() - due_at_ms) / 1000)
        return self._signatures[beacon_round]

    def _fresh(self) -> bool:
        age_ms = now_ms() - self.chain.due_at_ms(max(self._signatures, default=0) + 1)
        return bool(self._signatures) and age_ms < _FRESH_MS

    async def _fetch(self, beacon_round: int | None) -> None:
        """Tables that want the same beacon share one request to each relay."""
        if beacon_round not in self._fetching:
            task = self._fetching[beacon_round] = self._spawn(self._race(beacon_round))
            task.add_done_callback(lambda _: self._fetching.pop(beacon_round))
        await asyncio.shield(self._fetching[beacon_round])

    async def _race(self, beacon_round: int | None) -> None:
        attempts = [asyncio.create_task(self._ask(url, beacon_round)) for url in self._urls]
        try:
            for attempt in asyncio.as_completed(attempts):
                if await attempt and (beacon_round is not None or self._fresh()):
                    return
        finally:
            await cancel(*attempts)

    async def _ask(self, relay: str, wanted: int | None) -> bool:
        # Every relay serves this first version of the API; only some serve the second.
        url = f"{relay}/{self.chain.hash.hex()}/public/{wanted or 'latest'}"
        try:
            async with asyncio.timeout(_FETCH_SECONDS), self._http.get(url) as response:
                response.raise_for_status()
                body = b""
                while part := await response.content.read(_MAX_BODY_BYTES - len(body)):
                    body += part
            fields = json.loads(body)
            given, signature = fields["round"], bytes.fromhex(fields["signature"])
        except (aiohttp.ClientError, OSError, ValueError, LookupError, TypeError, RecursionError):
            return False
        if type(given) is not int or not 0 < given < 2**63 or wanted not in (None, given):
            return False
        if not self.chain.signed(given, signature):
            return False
        self._signatures[given] = signature
        return True

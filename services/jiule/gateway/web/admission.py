"""Who is asking, from where, and whether there is room for them."""

import asyncio
import ipaddress
from contextlib import suppress
from functools import lru_cache
from typing import Final

from aiohttp import web
from aiohttp.typedefs import Handler

from jiule.gateway.metrics import GatewayMetrics
from jiule.gateway.rates import Rates
from jiule.gateway.web.problems import Problem
from jiule.runtime.process.service import Service

_OVERLOADED_LAG_SECONDS: Final = 0.2
_MOST_HOPS: Final = 16

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Admission:
    def __init__(self, service: Service, metrics: GatewayMetrics) -> None:
        self._service = service
        self._metrics = metrics
        self._settings = service.settings.web
        self._proxies = [ipaddress.ip_network(one) for one in self._settings.trusted_proxies]
        per_second = service.settings.limits.requests_per_second
        self._requests = Rates(per_second, 10 * per_second)
        self._lag_seconds = 0.0
        service.background(self._feel_load_for_ever())

    def address_of(self, request: web.Request) -> str:
        """The nearest hop that is not a listed proxy. What lies beyond it could be made up."""
        address = _parse(request.remote or "")
        hops = ",".join(request.headers.getall("X-Forwarded-For", ())).split(",")[-_MOST_HOPS:]
        for hop in reversed([one.strip() for one in hops if one.strip()]):
            is_proxy = address and any(address in proxy for proxy in self._proxies)
            if not is_proxy or (before := _parse(hop)) is None:
                break
            address = before
        if isinstance(address, ipaddress.IPv6Address):
            # One subscriber has a whole /64.
            return str(ipaddress.ip_network((int(address), 64), strict=False))
        return str(address)

    def take(self, rates: Rates, key: str, limit: str) -> None:
        if wait := rates.take(key):
            self._metrics.limited.labels(limit).inc()
            raise Problem(429, f"too many requests (the limit is {limit})", wait)

    def admit_newcomer(self) -> None:
        """Those who are already seated come first."""
        if not self._service.ready or self._lag_seconds > _OVERLOADED_LAG_SECONDS:
            self._metrics.limited.labels("overload").inc()
            raise Problem(503, "this server is busy; try again", retry_after_seconds=2)

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not request.path.startswith("/v1/"):
            return await handler(request)
        self.take(self._requests, self.address_of(request), "requests_per_second")
        origin = request.headers.get("Origin")
        own = origin is None or origin.partition("://")[2] == request.headers.get("Host")
        if not own and origin not in self._settings.allowed_origins:
            raise Problem(403, "this origin is not in web.allowed_origins")
        if request.method == "OPTIONS":
            return web.Response(
                status=204,
                headers={
                    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
                    "Access-Control-Allow-Headers": "Authorization, Content-Type",
                    "Access-Control-Max-Age": "600",
                },
            )
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        if (origin := request.headers.get("Origin")) in self._settings.allowed_origins:
            response.headers["Access-Control-Allow-Origin"] = origin or ""
            response.headers["Access-Control-Expose-Headers"] = (
                "Retry-After, Jiule-Archived-Through"
            )

    async def _feel_load_for_ever(self) -> None:
        """A moving average, so that one pause turns nobody away."""
        clock = asyncio.get_running_loop().time
        while True:
            due = clock() + 0.05
            await asyncio.sleep(0.05)
            self._lag_seconds += (min(clock() - due, 0.5) - self._lag_seconds) / 4


@lru_cache(maxsize=4096)
def _parse(text: str) -> Address | None:
    """Load balancers may add a port, as in 203.0.113.7:50123 or [2001:db8::7]:50123."""
    text = text.strip('"')
    for form in (text, text.rpartition(":")[0]):
        with suppress(ValueError):
            address = ipaddress.ip_address(form.removeprefix("[").removesuffix("]"))
            return getattr(address, "ipv4_mapped", None) or address
    return None

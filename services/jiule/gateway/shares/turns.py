"""Every HTTP request waits its turn here, and is charged for its work afterwards.

A client runs one request of a route at a time. All clients together start one in each turn of the
event loop, so the more bets there are to read, the less time is left for the rest.
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from typing import Final

from aiohttp import web
from aiohttp.typedefs import Handler

from jiule.gateway.shares.allowances import AT_AN_ADDRESS, CHEAPEST_SECONDS, Allowances
from jiule.gateway.shares.lanes import Lanes
from jiule.gateway.shares.pressure import Pressure
from jiule.gateway.web.admission import Admission
from jiule.runtime.process.meter import Meter
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.bodies import until_body_has_come
from jiule.runtime.web.problems import Problem
from jiule.runtime.web.rates import Rates

_SOCKET: Final = "GET /v1/play"
_PAGE: Final = "GET /"
_PROBES: Final = "/healthz", "/readyz"
# These have limits of their own, by the minute.
_COUNTED: Final = {"POST /v1/guests", "POST /v1/accounts", "POST /v1/sessions"}
# The way to a table is slowed and never barred, since a whole address may share it.
_WAY_IN: Final = {
    _PAGE, "GET /v1/config", "GET /v1/rooms", "GET /v1/me", "POST /v1/sessions/refresh",
    "POST /v1/sessions/resume", *_COUNTED,
}  # fmt: skip

# With the greeting that follows it.
_SOCKET_SECONDS: Final = 0.001
_SECONDS_PER_BYTE: Final = 2e-9
# A request that takes longer is waiting for something, and the next need not.
_LANE_SECONDS: Final = 0.25
_LONGEST_WAIT_SECONDS: Final = 10
# For a request that only its own client's others are ahead of.
_LONGEST_LANE_SECONDS: Final = 4
_WAY_IN_SECONDS: Final = 30
_LEAST_IN_FLIGHT: Final = 32
# A refusal has a cost too. A client that asks again at once is slowed by making it wait for one.
_QUICK_REFUSALS_PER_SECOND: Final = 20
_SLOW_REFUSAL_SECONDS: Final = 3


def name_of(route: web.AbstractRoute) -> str:
    """The page's files have one name."""
    if route.resource is None:
        return "other"
    path = route.resource.canonical
    return f"{route.method.replace('HEAD', 'GET')} {path}" if path.startswith("/v1/") else _PAGE


class Turns:
    def __init__(
        self,
        limits: LimitSettings,
        admission: Admission,
        allowances: Allowances,
        pressure: Pressure,
        holder_of: Callable[[str], str | None],
    ) -> None:
        """`holder_of` gives the player whom a token was last found to belong to."""
        self._limits = limits
        self._admission = admission
        self._in_flight: Counter[str] = Counter()
        self._allowances = allowances
        self._pressure = pressure
        self._holder_of = holder_of
        self._lanes = Lanes()
        self._refusals = Rates(_QUICK_REFUSALS_PER_SECOND, 5 * _QUICK_REFUSALS_PER_SECOND)

    @web.middleware
    async def slow_refusals(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        address = self._admission.address_of(request)
        # Behind a proxy, nothing else bounds how many connections one client keeps waiting.
        if self._in_flight[address] >= max(self._limits.connections_per_address, _LEAST_IN_FLIGHT):
            self._admission.note_limit(request, "connections_per_address")
            raise Problem(429, "too many requests at once from this address", 5)
        self._in_flight[address] += 1
        try:
            return await handler(request)
        except Problem as problem:
            if problem.retry_after_seconds and self._refusals.take(address):
                await asyncio.sleep(_SLOW_REFUSAL_SECONDS)
            raise
        finally:
            self._in_flight[address] -= 1
            if not self._in_flight[address]:
                del self._in_flight[address]

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        name, address = name_of(request.match_info.route), self._admission.address_of(request)
        if name == _SOCKET:
            self._check(request, {f"new sockets {address}": 1})
            if rest := self.charge_for_a_socket(address):
                await asyncio.sleep(rest)
            return await handler(request)
        if request.path in _PROBES:
            return await handler(request)
        payers = self._payers(request, name, address)
        limited = {} if name in _WAY_IN else payers
        self._check(request, limited)
        await until_body_has_come(request, self._limits)
        lane, loop = (name, next(iter(payers), address)), asyncio.get_running_loop()
        asked_at = loop.time()
        with await self._lanes.enter(lane) as place:
            if loop.time() > asked_at + (_LONGEST_LANE_SECONDS if limited else _WAY_IN_SECONDS):
                raise self._too_much(request, _LONGEST_LANE_SECONDS)
            await self._give_way(request, name if name in _WAY_IN else "browsing")
            self._check(request, limited)
            place.leave_after(_LANE_SECONDS)
            meter = Meter()
            try:
                response = await meter.run(handler(request))
                meter.seconds += (response.content_length or 0) * _SECONDS_PER_BYTE
                return response
            finally:
                place.stay_for(self._charge(request, name, address, meter.seconds))

    def has_one_for_a_socket(self, address: str) -> bool:
        """Whether a new socket from there need not wait."""
        return not self._allowances.spend(f"new sockets {address}", 0)

    def charge_for_a_socket(self, address: str) -> float:
        """Returns how long it should wait."""
        self._allowances.note(_SOCKET, _SOCKET_SECONDS)
        return self._allowances.spend(f"new sockets {address}", _SOCKET_SECONDS)

    async def _give_way(self, request: web.Request, queue: str) -> None:
        asked_at = asyncio.get_running_loop().time()
        with await self._lanes.enter(queue):
            if request.transport is None:
                raise ConnectionResetError
            if asyncio.get_running_loop().time() > asked_at + _LONGEST_WAIT_SECONDS:
                raise self._admission.busy()
            await self._pressure.give_way()

    def _charge(self, request: web.Request, name: str, address: str, seconds: float) -> float:
        """Returns how long the client should rest. A token that was new has a holder by now."""
        self._allowances.note(name, seconds := CHEAPEST_SECONDS + seconds)
        payers = self._payers(request, name, address).items()
        return max((self._allowances.spend(one, seconds * part) for one, part in payers), default=0)

    def _payers(self, request: web.Request, name: str, address: str) -> dict[str, float]:
        """With the part of the cost that each is charged. The narrowest comes first."""
        if name in _COUNTED:
            return {}
        token = request.headers.get("Authorization", "").rpartition(" ")[2]
        client = (token and self._holder_of(token)) or address
        if name in _WAY_IN:
            return {f"{name} {client}": 1}
        return {f"browsing {client}": 1, f"all at {address}": AT_AN_ADDRESS}

    def _check(self, request: web.Request, payers: dict[str, float]) -> None:
        if wait := max(map(self._allowances.debt, payers), default=0):
            raise self._too_much(request, wait)

    def _too_much(self, request: web.Request, wait: float) -> Problem:
        self._admission.note_limit(request, "work")
        return Problem(429, "too many requests (together they cost too much work)", wait)

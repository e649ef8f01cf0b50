"""An HTTP server's connections. None may wait for ever, or use up the process's files."""

import asyncio
import ipaddress
import resource
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Any, Final, cast

from aiohttp import web
from aiohttp.typedefs import Handler

from jiule.runtime.process.beats import next_beat

PATIENCE_SECONDS: Final = 45
"""For a whole request to come, and for an answer to be read."""

SPARE_PLACES: Final = 32
"""More than can be accepted in one turn of the loop."""

# A load balancer must be the one to close an idle connection, or a request could be lost.
_PROXY_PATIENCE_SECONDS: Final = 3630
_PROXIES: Final = "proxies"
"""In place of the address of a connection that forwards others' requests."""
_ONE_BROWSERS_MOST: Final = 6
_SWEEP_SECONDS: Final = 3
# For PostgreSQL, gRPC, Kafka and the metrics' port, without which no bet is taken.
_FILES_KEPT: Final = 400


def subscriber_of(address: ipaddress.IPv4Address | ipaddress.IPv6Address | None) -> str:
    """An IPv6 address stands for its /64, all of which one subscriber has."""
    if not isinstance(address, ipaddress.IPv6Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))


@lru_cache(maxsize=4096)
def _subscriber_at(host: str) -> str:
    return subscriber_of(ipaddress.ip_address(host))


def files_for_connections() -> int:
    most, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 1 << 30 if most == resource.RLIM_INFINITY else most - min(_FILES_KEPT, most // 2)


class Policy:
    """How many connections there may be. The gateway has its own, which knows of sockets."""

    def __init__(self, most: int) -> None:
        self._most = most

    def room(self) -> int:
        return min(self._most, files_for_connections() // 2)

    def room_at(self, address: str) -> int:
        return self._most

    def is_proxy(self, host: str) -> bool:
        """Any peer may be, at a port that does not face the internet."""
        return True

    def note_full(self, limit: str, address: str) -> None:
        """A connection was closed, or not let in."""


class _Visitor(web.RequestHandler):
    address = ""
    on_leaving: Callable[["_Visitor"], None]

    def connection_lost(self, exc: BaseException | None) -> None:
        self.on_leaving(self)
        super().connection_lost(exc)


class Visitors:
    """Where there is no room, the connection that has been idle for longest makes way."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._loop = asyncio.get_running_loop()
        self._all: dict[str, set[_Visitor]] = {}
        self._count = 0
        self._idle: dict[str, dict[_Visitor, float]] = {}
        """By address and in the order that they fell idle, with when each is cut."""

    def has_ample_room(self, host: str) -> bool:
        """Whether nobody need make way, even for those who are let in but not counted yet."""
        address, policy = _subscriber_at(host), self._policy
        own = len(self._all.get(address, ()))
        return min(policy.room() - self._count, policy.room_at(address) - own) > SPARE_PLACES

    def admit(self, server: web.Server, host: str) -> web.RequestHandler | None:
        address, policy = _subscriber_at(host), self._policy
        if len(self._all.get(address, ())) >= policy.room_at(address):
            policy.note_full("connections_per_address", address)
            if not (self._make_way(address) or policy.is_proxy(host)):
                return None
        if self._count >= policy.room():
            policy.note_full("open_files", address)
            has_many = len(self._idle.get(address, ())) > _ONE_BROWSERS_MOST
            if not any(map(self._make_way, [address] * has_many + list(islice(self._idle, 9)))):
                return None
        visitor = _Visitor(
            server,
            loop=self._loop,
            access_log=cast("Any", None),
            keepalive_timeout=_PROXY_PATIENCE_SECONDS,
        )
        visitor.on_leaving = self.forget
        self._add(visitor, address)
        self._rest(visitor)
        return visitor

    def _add(self, visitor: _Visitor, address: str) -> None:
        visitor.address = address
        self._all.setdefault(address, set()).add(visitor)
        self._count += 1

    def forget(self, visitor: web.RequestHandler) -> None:
        assert isinstance(visitor, _Visitor)
        if visitor in (own := self._all.get(visitor.address, set())):
            own.remove(visitor)
            self._count -= 1
            self._wake(visitor)
            if not own:
                del self._all[visitor.address]

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        visitor = request.protocol
        assert isinstance(visitor, _Visitor)
        self._wake(visitor)
        is_forwarded = "X-Forwarded-For" in request.headers or "X-Real-IP" in request.headers
        if is_forwarded and request.transport and self._policy.is_proxy(request.remote or ""):
            self.forget(visitor)
            self._add(visitor, _PROXIES)
        try:
            return await handler(request)
        finally:
            if visitor in self._all.get(visitor.address, ()):
                self._rest(visitor)

    async def sweep_for_ever(self) -> None:
        while True:
            await next_beat(_SWEEP_SECONDS)
            now = self._loop.time()
            late = [one for own in self._idle.values() for one, at in own.items() if at < now]
            for number, visitor in enumerate(late, 1):
                if self._idle.get(visitor.address, {}).get(visitor, now) < now:
                    self._cut(visitor)
                if not number % 50:
                    await asyncio.sleep(0)

    def _rest(self, visitor: _Visitor) -> None:
        seconds = _PROXY_PATIENCE_SECONDS if visitor.address == _PROXIES else PATIENCE_SECONDS
        self._idle.setdefault(visitor.address, {})[visitor] = self._loop.time() + seconds

    def _wake(self, visitor: _Visitor) -> None:
        if (own := self._idle.get(visitor.address)) and own.pop(visitor, None) and not own:
            del self._idle[visitor.address]

    def _make_way(self, address: str) -> bool:
        # One that has no transport has only just been let in.
        oldest = next((one for one in self._idle.get(address, ()) if one.transport), None)
        if oldest:
            self._cut(oldest)
        return oldest is not None

    def _cut(self, visitor: _Visitor) -> None:
        self.forget(visitor)
        if visitor.transport:
            visitor.transport.abort()

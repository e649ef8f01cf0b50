"""A channel to replicas that are known by name.

gRPC's own resolver looks a name up only when a connection ends, and after a failure it waits for up
to two minutes. So names are looked up here, every second. DNS can still be out of date for as long
as it caches, and a second name, whose address never changes, covers that time.
"""

import asyncio
import socket
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any, Final, cast

import grpc

from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.client import are_ip_addresses, open_channel
from jiule.runtime.settings.model import split_address

_LOOK_UP_SECONDS: Final = 1
_CONNECTING_SECONDS: Final = 1


def fallback_name(peer: str) -> str:
    return f"JIULE_{peer.upper()}_FALLBACK"


def channel_to(service: Service, peer: str) -> grpc.aio.Channel:
    """A channel to all of a peer's replicas, for as long as the service runs."""
    addresses: list[str] = getattr(service.settings.peers, peer)
    if are_ip_addresses(addresses):
        channel = open_channel(service, peer, addresses, is_only_way=len(addresses) == 1)
        service.stack.push_async_callback(channel.close, None)
        return channel
    fallback = service.secrets.find(fallback_name(peer))
    try:
        split_address(fallback or "none:0")
    except ValueError as error:
        raise SetupError(f"{fallback_name(peer)} {error}") from None
    # A stub uses nothing of a channel but `unary_unary`.
    return cast("grpc.aio.Channel", _Named(service, peer, [*addresses, *filter(None, [fallback])]))


class _Named:
    """Each call goes by the first name that has a replica connected."""

    def __init__(self, service: Service, peer: str, names: list[str]) -> None:
        self._service = service
        self._peer = peer
        self._routes: dict[str, dict[tuple[str, ...], grpc.aio.Channel]] = {
            name: {} for name in names
        }
        """By name, a channel for its addresses of each family."""
        self._closing: set[grpc.aio.Channel] = set()
        self._calls: Counter[grpc.aio.Channel] = Counter()
        # So that a missing key or certificate stops the service as it starts.
        unused = open_channel(service, peer, names[:1])
        service.stack.push_async_callback(unused.close, None)
        service.stack.push_async_callback(self._close)
        for name in names:
            service.background(self._follow(name))

    def unary_unary(self, *method: Any, **options: Any) -> Callable[..., Awaitable[Any]]:
        async def call(request: Any, timeout: float) -> Any:  # noqa: ASYNC109
            deadline = time.monotonic() + timeout
            channel = await self._choose(min(timeout, _CONNECTING_SECONDS))
            self._calls[channel] += 1
            try:
                send = channel.unary_unary(*method, **options)
                return await send(request, timeout=deadline - time.monotonic())
            finally:
                self._calls[channel] -= 1

        return call

    def _channels(self) -> list[grpc.aio.Channel]:
        return [channel for route in self._routes.values() for channel in route.values()]

    async def _choose(self, seconds: float) -> grpc.aio.Channel:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for tries in count(1):
                    channels = self._channels()
                    states = [one.get_state(try_to_connect=True) for one in channels]
                    if grpc.ChannelConnectivity.READY in states:
                        return channels[states.index(grpc.ChannelConnectivity.READY)]
                    if set(states) == {grpc.ChannelConnectivity.TRANSIENT_FAILURE}:
                        # The call fails at once, with gRPC's own reason.
                        return channels[0]
                    await asyncio.sleep(min(0.002 * tries**2, 0.1))
        why = "answers at" if self._channels() else "is listed in DNS under"
        raise Unavailable(f"no replica {why} {' or '.join(self._routes)}")

    async def _follow(self, name: str) -> None:
        while True:
            # The last addresses stand while DNS has none.
            with suppress(OSError):
                self._reroute(name, await _look_up(name))
            await asyncio.sleep(_LOOK_UP_SECONDS)

    def _reroute(self, name: str, groups: list[tuple[str, ...]]) -> None:
        old = self._routes[name]
        self._routes[name] = {
            group: old.pop(group)
            if group in old
            else open_channel(self._service, self._peer, group)
            for group in groups
        }
        for channel in old.values():
            self._closing.add(channel)
            self._service.lifetime.spawn(self._retire(channel))

    async def _retire(self, channel: grpc.aio.Channel) -> None:
        """Closing cancels a channel's calls, so they get their time first."""
        while self._calls[channel]:  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_UP_SECONDS)
        del self._calls[channel]
        self._closing.discard(channel)
        await channel.close(None)

    async def _close(self) -> None:
        for channel in [*self._channels(), *self._closing]:
            await channel.close(None)


async def _look_up(name: str) -> list[tuple[str, ...]]:
    """The addresses of each family."""
    host, port = split_address(name)
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    groups = (
        tuple(sorted({form.format(one[4][0], port) for one in found if one[0] == family}))
        for family, form in ((socket.AF_INET, "{}:{}"), (socket.AF_INET6, "[{}]:{}"))
    )
    return [group for group in groups if group]

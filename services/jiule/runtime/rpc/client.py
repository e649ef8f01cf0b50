"""gRPC channels, set up to notice replicas coming and going within seconds."""

import asyncio
import ipaddress
import json
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Final, TypeVar, cast

import grpc

from jiule.runtime.errors import Conflict, Forbidden, NotFound, SetupError, Unavailable
from jiule.runtime.process import meter
from jiule.runtime.process.service import Service
from jiule.runtime.settings.model import split_address
from jiule.runtime.settings.secrets import link_secret

Request = TypeVar("Request")
Response = TypeVar("Response")

CALL_SECONDS: Final = 4.0
OWNER_TRAILER: Final = "jiule-owner"
DETAILS_TRAILER: Final = "jiule-details"
KEY_HEADER: Final = "jiule-key"

_CHANNEL_OPTIONS: Final = (
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # Despite its name, this is how long one attempt to connect may take. The default is 20 s.
    ("grpc.min_reconnect_backoff_ms", 2000),
    # Pings find a replica that is paused or cut off, whose socket stays open.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 1500),
    ("grpc.http2.ping_timeout_ms", 1500),
    ("grpc.http2.max_pings_without_data", 0),
    # An HTTP proxy in the environment is meant for the outside world.
    ("grpc.enable_http_proxy", 0),
    # A batch of returning players can have missed more than the default 4 MiB.
    ("grpc.max_receive_message_length", 64 << 20),
)


class NotOwner(Unavailable):
    """This replica does not own the table. `owner` is the address of the one that does."""

    def __init__(self, owner: str | None) -> None:
        super().__init__("this replica does not own the table")
        self.owner = owner


def read_pem(key: str, path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise SetupError(f"grpc_tls.{key}: {path}: {error.strerror}") from None


def open_channel(
    service: Service, peer: str, addresses: Sequence[str], *, is_only_way: bool = False
) -> grpc.aio.Channel:
    """The caller closes it. Between calls, it pings only if there is another way to turn to."""
    key = service.secrets.keys(link_secret(service.name, peer))[0]
    options = (*_CHANNEL_OPTIONS, ("grpc.keepalive_permit_without_calls", int(not is_only_way)))
    if (tls := service.settings.grpc_tls) is None:
        channel = grpc.aio.insecure_channel(_target(addresses), options)
    else:
        trust = grpc.ssl_channel_credentials(read_pem("authority_file", tls.authority_file))
        # Replicas are reached by address, so the certificate is checked against the service's name.
        name = "grpc.ssl_target_name_override", f"jiule-{peer}"
        channel = grpc.aio.secure_channel(_target(addresses), trust, (*options, name))
    return cast("grpc.aio.Channel", _Identified(channel, key))


class _Identified:
    """A channel whose calls carry the caller's key. An interceptor would cost each a task."""

    def __init__(self, channel: grpc.aio.Channel, key: bytes) -> None:
        self._channel = channel
        self._metadata = grpc.aio.Metadata((KEY_HEADER, key.hex()))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def unary_unary(self, *method: Any, **options: Any) -> Callable[..., Any]:
        return partial(self._channel.unary_unary(*method, **options), metadata=self._metadata)


def are_ip_addresses(addresses: Sequence[str]) -> bool:
    """Of one family, as one channel needs."""
    try:
        return len({ipaddress.ip_address(split_address(one)[0]).version for one in addresses}) == 1
    except ValueError:
        return False


def _target(addresses: Sequence[str]) -> str:
    if are_ip_addresses(addresses):
        version = ipaddress.ip_address(split_address(addresses[0])[0]).version
        return f"ipv{version}:{','.join(addresses)}"
    return f"dns:///{addresses[0]}"


async def call(
    method: "grpc.aio.UnaryUnaryMultiCallable[Request, Response]",
    request: Request,
    seconds: float = CALL_SECONDS,
) -> Response:
    """Makes one call with a deadline, and raises the error that the server raised."""
    started = time.monotonic()
    try:
        response = await method(request, timeout=seconds)
    except grpc.aio.UsageError:
        raise Unavailable("the channel was closed") from None
    except asyncio.CancelledError:
        # Closing a channel cancels its calls, which is no reason for the caller to stop.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise Unavailable("the channel was closed") from None
    except grpc.aio.AioRpcError as error:
        details, trailers = error.details() or "", dict(iter(error.trailing_metadata() or ()))
        if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            meter.charge(time.monotonic() - started)
        more = json.loads(trailers.get(DETAILS_TRAILER, "{}"))
        if error.code() == grpc.StatusCode.NOT_FOUND:
            raise NotFound(details, **more) from None
        if error.code() in (grpc.StatusCode.FAILED_PRECONDITION, grpc.StatusCode.INVALID_ARGUMENT):
            raise Conflict(details, **more) from None
        if error.code() == grpc.StatusCode.PERMISSION_DENIED:
            raise Forbidden(details, **more) from None
        if OWNER_TRAILER in trailers:
            raise NotOwner(str(trailers[OWNER_TRAILER]) or None) from None
        raise Unavailable(f"{error.code().name}: {details}") from None
    meter.charge(time.monotonic() - started)
    return response

"""gRPC servers and channels, set up to notice replicas coming and going within seconds."""

import asyncio
import ipaddress
import json
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Final, TypeAlias, TypeVar

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import Histogram

from jiule.runtime.errors import Conflict, NotFound, SetupError, Unavailable
from jiule.runtime.http import cannot_listen
from jiule.runtime.service import Service
from jiule.runtime.settings import split_address

Request = TypeVar("Request")
Response = TypeVar("Response")
Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

CALL_SECONDS: Final = 4.0
OWNER_TRAILER: Final = "jiule-owner"

_SERVER_OPTIONS: Final = (
    # Otherwise a second server binds the same port in silence.
    ("grpc.so_reuseport", 0),
    # A client looks the name up again only when a connection ends.
    ("grpc.max_connection_age_ms", 5000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.http2.max_ping_strikes", 0),
)

_CHANNEL_OPTIONS: Final = (
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Pings find a replica that is paused or cut off, whose socket stays open.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 1500),
    ("grpc.http2.ping_timeout_ms", 1500),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
    # An HTTP proxy in the environment is meant for the outside world.
    ("grpc.enable_http_proxy", 0),
)


class NotOwner(Unavailable):
    """This replica does not own the table. `owner` is the address of the one that does."""

    def __init__(self, owner: str | None) -> None:
        super().__init__("this replica does not own the table")
        self.owner = owner


def open_channel(addresses: Sequence[str]) -> grpc.aio.Channel:
    return grpc.aio.insecure_channel(_target(addresses), _CHANNEL_OPTIONS)


def _target(addresses: Sequence[str]) -> str:
    try:
        versions = {ipaddress.ip_address(split_address(one)[0]).version for one in addresses}
    except ValueError:
        versions = set()
    if len(versions) == 1:
        return f"ipv{versions.pop()}:{','.join(addresses)}"
    if len(addresses) > 1:
        raise SetupError("peers: give one name, or several IP addresses of one family")
    return f"dns:///{addresses[0]}"


async def call(
    method: "grpc.aio.UnaryUnaryMultiCallable[Request, Response]",
    request: Request,
    seconds: float = CALL_SECONDS,
) -> Response:
    """Makes one call with a deadline, and raises the error that the server raised."""
    try:
        return await method(request, timeout=seconds)
    except grpc.aio.AioRpcError as error:
        details = error.details() or ""
        if error.code() == grpc.StatusCode.NOT_FOUND:
            raise NotFound(details) from None
        if error.code() in (grpc.StatusCode.FAILED_PRECONDITION, grpc.StatusCode.INVALID_ARGUMENT):
            raise Conflict(details) from None
        for key, value in error.trailing_metadata() or ():
            if key == OWNER_TRAILER:
                raise NotOwner(str(value) or None) from None
        raise Unavailable(f"{error.code().name}: {details}") from None


async def serve_rpc(service: Service, register: Callable[[grpc.aio.Server], None]) -> None:
    """Serves, with health checks and reflection, until the service stops."""
    server = grpc.aio.server(interceptors=[_Guard(service)], options=_SERVER_OPTIONS)
    register(server)
    name = f"jiule.v1.{service.name.title()}Service"
    checker = health.aio.HealthServicer()  # type: ignore[attr-defined]
    health_pb2_grpc.add_HealthServicer_to_server(checker, server)
    await checker.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([name, health.SERVICE_NAME], server)
    _check_free(service.addresses.listen)
    service.port = server.add_insecure_port(service.addresses.listen)
    await server.start()
    service.stack.push_async_callback(server.stop, grace=CALL_SECONDS)
    service.stack.push_async_callback(checker.enter_graceful_shutdown)


def _check_free(address: str) -> None:
    """gRPC's own report of a taken port is several lines of C++ logging."""
    host, port = split_address(address)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise cannot_listen(address, error) from None


class _Guard(grpc.aio.ServerInterceptor):
    """Times every call, and turns our errors into status codes."""

    def __init__(self, service: Service) -> None:
        self._log = service.log
        self._seconds = Histogram(
            "jiule_rpc_duration_seconds",
            "Time to answer a gRPC call.",
            ["method", "code"],
            registry=service.metrics,
        )

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        if handler is None or not handler_call_details.method.startswith("/jiule."):
            return handler
        method = handler_call_details.method.rpartition("/")[2]

        async def guarded(request: Any, context: Context) -> Any:
            started = time.perf_counter()
            code = grpc.StatusCode.OK
            try:
                return await handler.unary_unary(request, context)
            except asyncio.CancelledError:
                code = grpc.StatusCode.CANCELLED
                raise
            except Exception as error:
                code, details = self._status_of(error, method)
                if isinstance(error, NotOwner):
                    context.set_trailing_metadata(((OWNER_TRAILER, error.owner or ""),))
                await context.abort(code, details)
            finally:
                self._seconds.labels(method, code.name).observe(time.perf_counter() - started)

        return grpc.unary_unary_rpc_method_handler(
            guarded, handler.request_deserializer, handler.response_serializer
        )

    def _status_of(self, error: Exception, method: str) -> tuple[grpc.StatusCode, str]:
        if isinstance(error, Unavailable):
            return grpc.StatusCode.UNAVAILABLE, str(error)
        if isinstance(error, NotFound):
            return grpc.StatusCode.NOT_FOUND, str(error)
        if isinstance(error, Conflict):
            return grpc.StatusCode.FAILED_PRECONDITION, str(error)
        self._log.error("call failed", method=method, exc_info=error)
        return grpc.StatusCode.INTERNAL, "internal error"

"""Every HTTP error is an RFC 9457 problem."""

import asyncio
import json
import math
import re
from http import HTTPStatus
from typing import Any, Final

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware
from google.protobuf.message import Message

from jiule.gateway.identity.tokens import BadToken
from jiule.gateway.json_text import read_object
from jiule.runtime.errors import Conflict, Forbidden, NotFound, Unavailable
from jiule.runtime.process.logs import Log
from jiule.runtime.rpc.wire import to_fields
from jiule.runtime.settings.model import LimitSettings

_STATUSES: Final = ((BadToken, 401), (Forbidden, 403), (NotFound, 404), (Conflict, 409))
_BODY_SECONDS: Final = 10


class Problem(Exception):
    def __init__(self, status: int, detail: str, retry_after_seconds: float = 0) -> None:
        self.status = status
        self.detail = detail
        self.retry_after_seconds = retry_after_seconds

    def to_response(self) -> web.Response:
        title = HTTPStatus(self.status).phrase
        body = {"type": "about:blank", "title": title, "status": self.status, "detail": self.detail}
        response = web.json_response(
            body, status=self.status, content_type="application/problem+json"
        )
        if self.retry_after_seconds:
            response.headers["Retry-After"] = str(math.ceil(self.retry_after_seconds))
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def as_problems(log: Log) -> Middleware:
    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except Exception as error:
            # Half a download must not pass for a whole one.
            if request.writer.output_size and request.transport:
                request.transport.abort()
            response = _problem_of(error, log).to_response()
            if isinstance(error, web.HTTPMethodNotAllowed):
                response.headers["Allow"] = error.headers["Allow"]
            return response

    return middleware


def _problem_of(error: Exception, log: Log) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, web.HTTPException):
        return Problem(error.status, error.text or error.reason)
    if isinstance(error, Unavailable | ConnectionError):
        return Problem(503, "a part of the server is away; try again", retry_after_seconds=1)
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return Problem(status, str(error))
    log.error("request failed", exc_info=error)
    return Problem(500, "internal error")


def respond(body: Message | dict[str, Any]) -> web.Response:
    fields = body if isinstance(body, dict) else to_fields(body)
    return web.json_response(text=json.dumps(fields, ensure_ascii=False, separators=(",", ":")))


class Body:
    """A request's JSON object. An empty body counts as an empty object."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields

    @classmethod
    async def of(cls, request: web.Request, limits: LimitSettings) -> "Body":
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                data = await request.read()
            return cls(read_object(data or b"{}", limits.json_depth))
        except TimeoutError:
            raise Problem(408, "the body did not arrive in time") from None
        except (ValueError, HttpProcessingError, web.RequestPayloadError) as error:
            raise Problem(400, f"the body cannot be read: {error!s:.200}") from None

    def text(self, key: str, default: str | None = None) -> str:
        value = self.fields.get(key, default)
        if not isinstance(value, str):
            raise Problem(422, f"{key} must be a string")
        return value

    def flag(self, key: str) -> bool:
        value = self.fields.get(key, False)
        if not isinstance(value, bool):
            raise Problem(422, f"{key} must be true or false")
        return value


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Problem(400, f"{name} must be a whole number")
    return int(text)


def page_of(request: web.Request, limits: LimitSettings) -> dict[str, Any]:
    """The `before` and `limit` of a list."""
    limit = whole_number("limit", request.query.get("limit", str(min(50, limits.page_size))))
    if not 1 <= limit <= limits.page_size:
        raise Problem(400, f"limit must be from 1 to {limits.page_size}")
    return {"before": whole_number("before", request.query.get("before", "0")), "limit": limit}

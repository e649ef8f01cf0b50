"""Every HTTP error is an RFC 9457 problem."""

import math
from http import HTTPStatus
from typing import Final

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from jiule.runtime.errors import (
    Conflict,
    Explained,
    Forbidden,
    NotFound,
    Unauthenticated,
    Unavailable,
)
from jiule.runtime.process.logs import Log
from jiule.runtime.web.rates import Rates

_CAUSES_PER_MINUTE: Final = 12
_STATUSES: Final = ((Unauthenticated, 401), (Forbidden, 403), (NotFound, 404), (Conflict, 409))
GENERAL_CODES: Final = {
    400: "bad_request",
    401: "bad_token",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "too_many",
    500: "internal",
    503: "unavailable",
}


class Problem(Exception):
    def __init__(
        self, status: int, detail: str, /, retry_after_seconds: float = 0, **members: str
    ) -> None:
        """Members such as `reason` are for programs, where the status alone does not say enough."""
        general = GENERAL_CODES.get(status, GENERAL_CODES[status // 100 * 100])
        self.members = {"code": members.get("reason", general), **members}
        self.status = status
        self.detail = detail
        self.retry_after_seconds = retry_after_seconds

    @classmethod
    def of(cls, error: Exception) -> "Problem | None":
        """None for an error that nobody expected."""
        if isinstance(error, Problem):
            return error
        if isinstance(error, web.HTTPException):
            return cls(error.status, error.text or error.reason)
        if isinstance(error, Unavailable | ConnectionError):
            return cls(503, "a part of the server is away; try again", retry_after_seconds=1)
        members = error.details if isinstance(error, Explained) else {}
        statuses = (status for kind, status in _STATUSES if isinstance(error, kind))
        return next((cls(status, str(error), 0, **members) for status in statuses), None)

    def to_response(self) -> web.Response:
        title = HTTPStatus(self.status).phrase
        body = {"type": "about:blank", "title": title, "status": self.status, "detail": self.detail}
        response = web.json_response(
            body | self.members, status=self.status, content_type="application/problem+json"
        )
        if self.retry_after_seconds:
            response.headers["Retry-After"] = str(math.ceil(self.retry_after_seconds))
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def as_problems(log: Log) -> Middleware:
    causes_logged = Rates.per_minute(_CAUSES_PER_MINUTE)

    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except Exception as error:
            # Half a download must not pass for a whole one.
            if request.writer.output_size and request.transport:
                request.transport.abort()
            if (problem := Problem.of(error)) is None:
                log.error("request failed", exc_info=error)
                problem = Problem(500, "internal error")
            elif isinstance(error, Unavailable) and not causes_logged.take(""):
                route = request.match_info.route.resource
                log.warning("request unanswered", route=route and route.canonical, cause=str(error))
            response = problem.to_response()
            if isinstance(error, web.HTTPMethodNotAllowed):
                response.headers["Allow"] = error.headers["Allow"]
            return response

    return middleware

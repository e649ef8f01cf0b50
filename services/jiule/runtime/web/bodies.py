"""JSON bodies, of requests and of answers."""

import asyncio
import json
from typing import Any, Final

from aiohttp import web
from aiohttp.http import HttpProcessingError
from google.protobuf.message import Message

from jiule.runtime.rpc.wire import to_fields
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.json_text import read_object
from jiule.runtime.web.problems import Problem

_BODY_SECONDS: Final = 10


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

    def number(self, key: str) -> int:
        value = self.fields.get(key)
        if type(value) is not int:
            raise Problem(422, f"{key} must be a whole number")
        return value

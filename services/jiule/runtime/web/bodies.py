"""JSON bodies, of requests and of answers."""

import asyncio
import json
import time
from contextlib import suppress
from copy import copy
from typing import Any, Final

from aiohttp import web
from aiohttp.http import HttpProcessingError
from google.protobuf.message import Message

from jiule.runtime.rpc.wire import to_fields, to_json
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.json_text import read_object
from jiule.runtime.web.problems import Problem

_BODY_SECONDS: Final = 10
_LATE: Final = "the body did not arrive in time"
_TURN_SECONDS: Final = 0.0003


def respond(body: Message | dict[str, Any]) -> web.Response:
    fields = body if isinstance(body, dict) else to_fields(body)
    return web.json_response(text=json.dumps(fields, ensure_ascii=False, separators=(",", ":")))


async def long_json(message: Message, list_name: str) -> str:
    """Prints that list a little at a time, so that the event loop does other work in between."""
    parts, turn_ends = [], time.perf_counter() + _TURN_SECONDS
    for one in getattr(message, list_name):
        parts.append(to_json(one))
        if time.perf_counter() > turn_ends:
            await asyncio.sleep(0)
            turn_ends = time.perf_counter() + _TURN_SECONDS
    rest = copy(message)
    rest.ClearField(list_name)
    return to_json(rest).replace(f'"{list_name}":[]', f'"{list_name}":[{",".join(parts)}]', 1)


async def respond_with_list(message: Message, list_name: str) -> web.Response:
    return web.json_response(text=await long_json(message, list_name))


async def until_body_has_come(request: web.Request, limits: LimitSettings) -> None:
    """Unless it is too large, or broken. Whoever reads it will say so."""
    if 0 < (request.content_length or 0) <= limits.body_bytes and not request.content.is_eof():
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                with suppress(HttpProcessingError, web.RequestPayloadError):
                    await request.content.wait_eof()
        except TimeoutError:
            raise Problem(408, _LATE) from None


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
            raise Problem(408, _LATE) from None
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

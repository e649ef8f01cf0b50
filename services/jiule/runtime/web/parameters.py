"""What a request names in its path, its query and its headers."""

import re
from typing import Any

from aiohttp import web

from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.settings.rooms import could_be_table_id
from jiule.runtime.web.problems import Problem


def bearer_of(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.isascii():
        raise Problem(401, "send a token in `Authorization: Bearer`")
    return token.strip()


def table_id_of(request: web.Request) -> str:
    """Not checked against the settings: a table that is gone from them keeps its history."""
    table_id = request.match_info["table"]
    if not could_be_table_id(table_id):
        raise Problem(404, "there is no such table")
    return table_id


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


def flag_of(request: web.Request, name: str) -> bool:
    if (text := request.query.get(name, "false")) not in ("true", "false"):
        raise Problem(400, f"{name} must be true or false")
    return text == "true"

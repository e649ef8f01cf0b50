"""Sends a file that is made whole first.

Its length is then known, so a download that is cut short fails, whatever proxy it goes through.
"""

import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from aiohttp import web

from jiule.runtime.codes import Code
from jiule.runtime.web.problems import Problem

CONTENT_TYPES: Final = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


@asynccontextmanager
async def made(write: Callable[[Path], Awaitable[None]]) -> AsyncIterator[Path]:
    try:
        with TemporaryDirectory(prefix="jiule-export-") as folder:
            await write(path := Path(folder) / "export")
            yield path
    except ConnectionError:
        raise
    except OSError as error:
        raise Problem(
            507, f"the office cannot store the export: {error}", code=Code.NO_SPACE
        ) from None


async def send(request: web.Request, path: Path, name: str, extension: str) -> web.StreamResponse:
    response = web.StreamResponse()
    response.content_type = CONTENT_TYPES[extension]
    if extension == "csv":
        response.charset = "utf-8"
    name = re.sub(r"[^A-Za-z0-9_.+-]", "-", name)
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.{extension}"'
    with path.open("rb") as file:
        response.content_length = os.fstat(file.fileno()).st_size
        await response.prepare(request)
        while part := file.read(1 << 18):
            await response.write(part)
    return response

"""Fetches an export. A file appears under its name only once it is whole."""

import sys
from pathlib import Path
from typing import IO

import aiohttp

from jiule.cli.options import check_writable
from jiule.client.web import raise_for_problem
from jiule.runtime.errors import SetupError


async def download(http: aiohttp.ClientSession, url: str, token: str, out: Path | None) -> None:
    """To a file, into a folder under the server's name for it, or to standard output."""
    into_folder = out is not None and _is_folder(out)
    try:
        async with http.get(url, headers={"Authorization": f"Bearer {token}"}) as answer:
            await raise_for_problem(answer)
            if out is None:
                await _copy(answer, sys.stdout.buffer)
                return
            if into_folder:
                named = answer.content_disposition and answer.content_disposition.filename
                out /= Path(named or answer.url.name).name
            partial = out.with_name(f"{out.name}.partial")
            try:
                with partial.open("wb") as file:
                    await _copy(answer, file)
                partial.replace(out)
            finally:
                partial.unlink(missing_ok=True)
    except aiohttp.ClientPayloadError:
        raise SetupError("the export is not whole: the connection ended before the file") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise SetupError(f"the export is not whole: {error}") from None
    print(f"wrote {out}", file=sys.stderr)


def _is_folder(out: Path) -> bool:
    if not out.is_dir():
        check_writable(out)
    return out.is_dir()


async def _copy(answer: aiohttp.ClientResponse, file: IO[bytes]) -> None:
    async for part in answer.content.iter_any():
        file.write(part)

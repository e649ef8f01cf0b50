"""The HTTP API."""

import asyncio
import json
import random
from typing import Any

import aiohttp

from jiule.runtime.identity import HEADERS


class WebError(OSError):
    """`status` is 0 when the server could not be reached."""

    def __init__(self, status: int, detail: str, retry_after_seconds: float = 1) -> None:
        super().__init__(detail)
        self.status = status
        self.retry_after_seconds = retry_after_seconds

    @property
    def passing(self) -> bool:
        return self.status in (0, 429, 502, 503, 504)


def new_session(**options: Any) -> aiohttp.ClientSession:
    """One that gives our own name as its user agent."""
    return aiohttp.ClientSession(headers=HEADERS, **options)


async def request_text(
    http: aiohttp.ClientSession, method: str, url: str, body: Any = None, token: str = ""
) -> str:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    timeout = aiohttp.ClientTimeout(total=40, sock_connect=5)
    try:
        async with http.request(method, url, json=body, headers=headers, timeout=timeout) as answer:
            await raise_for_problem(answer)
            return await answer.text(errors="replace")
    except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
        raise WebError(400, f"{url} is not a URL such as http://127.0.0.1:8080") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise WebError(0, f"cannot reach {url}: {str(error) or 'no answer'}") from None


async def request(
    http: aiohttp.ClientSession, method: str, url: str, body: Any = None, token: str = ""
) -> Any:
    try:
        return json.loads(await request_text(http, method, url, body, token) or "null")
    except ValueError:
        raise WebError(404, f"{url} is not part of a Jiule server") from None


async def sign_up(http: aiohttp.ClientSession, url: str, name: str | None, *, bot: bool) -> Any:
    """A server that is busy is asked again, for about a minute."""
    for tries_left in reversed(range(40)):
        try:
            return await request(http, "POST", f"{url}/v1/guests", {"name": name, "bot": bot})
        except WebError as error:
            if error.status not in (429, 503) or not tries_left:
                raise
            await asyncio.sleep(error.retry_after_seconds * random.uniform(1, 2))
    return None


async def raise_for_problem(answer: aiohttp.ClientResponse) -> None:
    if answer.ok:
        return
    detail = f"{answer.url}: {answer.status} {answer.reason}"
    if answer.content_type == "application/problem+json":
        detail = (await answer.json())["detail"]
    wait = answer.headers.get("Retry-After", "")
    raise WebError(answer.status, detail, int(wait) if wait.isdecimal() else 1)

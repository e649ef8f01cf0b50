"""The HTTP API."""

import json
from typing import Any

import aiohttp


class WebError(OSError):
    """`status` is 0 when the server could not be reached."""

    def __init__(self, status: int, detail: str, retry_after_seconds: float = 1) -> None:
        super().__init__(detail)
        self.status = status
        self.retry_after_seconds = retry_after_seconds

    @property
    def passing(self) -> bool:
        return self.status in (0, 429, 502, 503, 504)


async def request_text(
    http: aiohttp.ClientSession, method: str, url: str, body: Any = None, token: str = ""
) -> str:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    timeout = aiohttp.ClientTimeout(total=40, sock_connect=5)
    try:
        async with http.request(method, url, json=body, headers=headers, timeout=timeout) as answer:
            await raise_for_problem(answer)
            return await answer.text(errors="replace")
    except (aiohttp.ClientError, TimeoutError) as error:
        raise WebError(0, f"cannot reach {url}: {str(error) or 'no answer'}") from None


async def request(
    http: aiohttp.ClientSession, method: str, url: str, body: Any = None, token: str = ""
) -> Any:
    try:
        return json.loads(await request_text(http, method, url, body, token) or "null")
    except ValueError:
        raise WebError(404, f"{url} is not part of a Jiule server") from None


async def raise_for_problem(answer: aiohttp.ClientResponse) -> None:
    if answer.ok:
        return
    detail = f"{answer.url}: {answer.status} {answer.reason}"
    if answer.content_type == "application/problem+json":
        detail = (await answer.json())["detail"]
    wait = answer.headers.get("Retry-After", "")
    raise WebError(answer.status, detail, int(wait) if wait.isdecimal() else 1)

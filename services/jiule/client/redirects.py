"""Which redirects are followed.

Left to itself, an HTTP library turns a POST into a GET, and sends a body wherever it is told to.
"""

from typing import Final

import aiohttp
from yarl import URL

_KEEP_THE_METHOD: Final = 307, 308


class Redirected(aiohttp.ClientError):
    def __init__(self, status: int, words: str) -> None:
        super().__init__(words)
        self.status = status


async def refuse_unsafe(
    asked: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A middleware, so that it sees each hop, and a WebSocket's handshake too."""
    answer = await send(asked)
    if not 300 <= answer.status < 400:
        return answer
    try:
        target = asked.url.join(URL(answer.headers.get("Location", ""), encoded=True))
        if "Location" in answer.headers and _is_safe(asked, answer.status, target):
            return answer
    except ValueError:
        target = asked.url
    answer.close()
    words = f"{asked.url} answered with a {answer.status} redirect"
    words += f" to {str(target)!a:.300}" * (target != asked.url) + ", which was not followed"
    if (server := _server_in(target, asked.url)) and server != _server_in(asked.url, asked.url):
        words += f". If your server is at {server!a:.200}, give that address"
    raise Redirected(answer.status, words)


def _is_safe(asked: aiohttp.ClientRequest, status: int, target: URL) -> bool:
    """The same request must arrive, and only a public one may leave the server that was named."""
    here = asked.url
    keeps_method = status in _KEEP_THE_METHOD or (
        asked.method == "GET" and status in range(301, 304)
    )
    if not keeps_method or not _server_in(target, here):
        return False
    if _origin_of(target) == _origin_of(here):
        return True
    if "Authorization" in asked.headers:
        return False
    # A body may hold a refresh token, and a socket's first frame holds a token.
    is_public = asked.method == "GET" and "Upgrade" not in asked.headers
    moves = [("http", here.host, 80), ("https", here.host, 443)]
    return is_public or [_origin_of(here), _origin_of(target)] == moves


def _origin_of(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host and url.host.lower(), url.port


def _server_in(target: URL, asked: URL) -> str:
    """The address before /v1/, or nothing if the target is not the same thing on some server."""
    wanted = "".join(asked.raw_path_qs.partition("/v1/")[1:]) or asked.raw_path_qs
    if target.scheme not in ("http", "https") or not target.raw_path_qs.endswith(wanted):
        return ""
    return f"{target.origin()}{target.raw_path_qs.removesuffix(wanted)}"

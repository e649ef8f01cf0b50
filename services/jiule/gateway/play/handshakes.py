"""A WebSocket's opening request as browsers and proxies write it, and the answer to it."""

import re
from typing import Final, NamedTuple

from multidict import CIMultiDict
from websockets.utils import accept_key

from jiule.gateway.play.frames import JSON, PROTO

_PLAIN: Final = re.compile(rb"GET /v1/play(?:\?[!-~]*)? HTTP/1\.1\r\n((?:[\w-]+: [ -~]*\r\n)+)\r\n")
_KEY: Final = re.compile(r"[A-Za-z0-9+/]{22}==")


class Handshake(NamedTuple):
    remote: str
    headers: CIMultiDict[str]
    protocol: str


def plain_handshake(received: bytes, remote: str) -> Handshake | None:
    """None for anything that is incomplete, wrong or merely unusual, which is left to aiohttp."""
    if not (match := _PLAIN.fullmatch(received)):
        return None
    lines = match[1].decode().splitlines()
    headers = CIMultiDict[str]([line.split(": ", 1) for line in lines])  # type: ignore[misc]
    protocol = headers.get("Sec-WebSocket-Protocol", "")
    is_plain = (
        protocol in (PROTO, JSON)
        and headers.get("Upgrade", "").lower() == "websocket"
        and headers.get("Connection", "").lower() in ("upgrade", "keep-alive, upgrade")
        and headers.get("Sec-WebSocket-Version") == "13"
        and _KEY.fullmatch(headers.get("Sec-WebSocket-Key", ""))
        and "Host" in headers
        and "Content-Length" not in headers
        and "Transfer-Encoding" not in headers
    )
    return Handshake(remote, headers, protocol) if is_plain else None


def acceptance(key: str, protocol: str) -> bytes:
    """No compression is agreed: it would cost much memory, and rule out encoding once."""
    return (
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
        f"Sec-WebSocket-Accept: {accept_key(key)}\r\nSec-WebSocket-Protocol: {protocol}\r\n\r\n"
    ).encode()

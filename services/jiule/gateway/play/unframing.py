"""Finds the messages in what a WebSocket has received."""

from typing import Final, TypeAlias

from websockets.frames import Frame, Opcode, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import Protocol, Side, State

_TEXT: Final = 0x81
_BINARY: Final = 0x82
_EMPTY_PONG: Final = b"\x8a\x80"
_MASKED: Final = 0x80

Found: TypeAlias = bytes | Frame | None
"""A binary message, or any other, or None for a frame that completes none."""


def take_whole(data: bytes, found: list[Found]) -> bytes:
    """Takes the whole messages and the pongs that it begins with. Returns the rest.

    They are nearly all that comes, so most sockets keep no parser. `data` must be no longer than
    the largest frame that is allowed.
    """
    at, length = 0, len(data)
    while length - at >= 6:
        size, start = data[at + 1] - _MASKED, at + 6
        if size == 126:
            size, start = int.from_bytes(data[at + 2 : at + 4]), at + 8
        elif not 0 <= size < 126:
            break
        if (kind := data[at]) in (_BINARY, _TEXT) and start + size <= length:
            payload = apply_mask(data[start : start + size], data[start - 4 : start])
            found.append(payload if kind == _BINARY else Frame(Opcode.TEXT, payload))
        elif data.startswith(_EMPTY_PONG, at):
            found.append(None)
        else:
            break
        at = start + size
    return data[at:]


class Parser:
    """For everything else: pings, the closing handshake, fragments and broken frames."""

    def __init__(self, most_bytes: int) -> None:
        self._websocket = Protocol(Side.SERVER, max_size=most_bytes)
        self._fragments: Frame | None = None
        self.data_to_send = self._websocket.data_to_send

    def take(self, data: bytes, found: list[Found]) -> None:
        self._websocket.receive_data(data)
        for frame in self._websocket.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode >= Opcode.CLOSE:
                found.append(None)
                continue
            if first := self._fragments:
                frame = Frame(first.opcode, bytes(first.data) + frame.data, frame.fin)
            self._fragments = None if frame.fin else frame
            found.append(frame if frame.fin else None)

    def is_between_messages(self) -> bool:
        awaited = getattr(self._websocket.parser, "gi_yieldfrom", None)
        is_between_frames = getattr(awaited, "__name__", "") == "at_eof"
        return is_between_frames and self._websocket.state is State.OPEN and not self._fragments

    def close(self) -> None:
        """It refers to itself, and full collections of garbage are rare in a gateway."""
        self._websocket.parser.close()

"""One player's socket. Nothing that writes to it ever waits for it."""

import asyncio
import os
from enum import IntEnum
from typing import TYPE_CHECKING, Final

from jiule.gateway.identity.tokens import Claims
from jiule.gateway.play.frames import write_frame
from jiule.rules.refusals import Refusal
from jiule.runtime.wire import REFUSALS
from jiule.v1 import game_pb2, play_pb2

if TYPE_CHECKING:
    from jiule.gateway.play.results import Listener

RETRY_AFTER_MS: Final = 200
_CLOSING_SECONDS: Final = 2


class Close(IntEnum):
    FLOODING = 1008
    RESTARTING = 1012
    TOKEN_ENDED = 4401
    SUSPENDED = 4403
    NO_HELLO = 4408


class Connection:
    __slots__ = (
        "address", "as_json", "claims", "descriptor", "heard_at", "listeners", "open", "opened_at",
        "pinged_at", "player_id", "transport", "unsent_limit", "warn_at_ms",
    )  # fmt: skip

    def __init__(
        self,
        transport: asyncio.Transport,
        address: str,
        unsent_limit: int,
        now: float,
        *,
        as_json: bool,
    ) -> None:
        self.transport = transport
        self.descriptor: int = transport.get_extra_info("socket").fileno()
        self.address = address
        self.unsent_limit = unsent_limit
        self.as_json = as_json
        self.open = True
        self.opened_at = self.heard_at = now
        self.pinged_at = 0.0
        self.player_id = ""
        self.claims: Claims | None = None
        self.warn_at_ms = 0
        """When to say that its token is about to end."""
        self.listeners: dict[str, Listener] = {}
        """For each table that it has joined or bet at."""

    def send(self, frame: play_pb2.ServerFrame) -> None:
        self.send_ready(write_frame(frame, as_json=self.as_json))

    def send_ready(self, data: bytes) -> None:
        transport = self.transport
        if not self.open or transport.is_closing():
            return
        if not (unsent := transport.get_write_buffer_size()):
            self.write_through(data)
        elif unsent > self.unsent_limit:
            # It will find all that it missed when it joins again.
            self.drop()
        else:
            transport.write(data)

    def write_through(self, data: bytes) -> None:
        """Straight to the kernel, which is cheaper. The transport must be open, and empty."""
        try:
            written = os.write(self.descriptor, data)
        except OSError:
            written = 0
        if written < len(data):
            # The transport waits for room, or finds the same error and closes.
            self.transport.write(data[written:])

    def refuse(self, request_id: int, refusal: Refusal, message: str | None = None) -> None:
        self.reply(
            play_pb2.Reply(
                id=request_id,
                outcome=game_pb2.OUTCOME_REFUSED,
                refusal=REFUSALS[refusal],
                message=message or refusal.value,
            )
        )

    def ask_to_retry(
        self, request_id: int, message: str = "Not known yet.", after_ms: int = RETRY_AFTER_MS
    ) -> None:
        self.reply(
            play_pb2.Reply(
                id=request_id,
                outcome=game_pb2.OUTCOME_RETRY,
                message=f"{message} Send the same request again.",
                retry_after_ms=after_ms,
            )
        )

    def reply(self, reply: play_pb2.Reply) -> None:
        self.send(play_pb2.ServerFrame(reply=reply))

    def close(self, code: Close) -> None:
        """The peer gets a moment to read the reason before the socket is cut."""
        if self.open:
            reason = code.name.lower().encode()
            self.send_ready(bytes((0x88, 2 + len(reason))) + code.to_bytes(2) + reason)
            self.open = False
            asyncio.get_running_loop().call_later(_CLOSING_SECONDS, self.transport.abort)

    def drop(self) -> None:
        self.open = False
        self.transport.abort()

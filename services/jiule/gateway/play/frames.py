"""Reads clients' frames, and makes ours ready for the wire, in protobuf or in JSON."""

import re
from typing import Any, Final

from google.protobuf import json_format
from google.protobuf.message import DecodeError

from jiule.rules.refusals import Refusal
from jiule.runtime.rpc.wire import to_json
from jiule.runtime.web.json_text import read_object
from jiule.v1 import game_pb2, play_pb2

PROTO: Final = "jiule.v1.proto"
JSON: Final = "jiule.v1.json"

PING: Final = b"\x89\x00"
_TEXT: Final = 0x81
_BINARY: Final = 0x82

_BET_FIELDS: Final = {
    "amount": Refusal.INVALID_AMOUNT,
    "area": Refusal.UNKNOWN_AREA,
    "betId": Refusal.INVALID_BET_ID,
    "bet_id": Refusal.INVALID_BET_ID,
    "round": Refusal.INVALID_ROUND,
}


class Unreadable(Exception):
    def __init__(self, request_id: int, refusal: Refusal, detail: str = "") -> None:
        self.request_id = request_id
        self.refusal = refusal
        self.message = f"{refusal.value} {detail}".strip()


def read_frame(data: str | bytes, *, as_json: bool, json_depth: int) -> play_pb2.ClientFrame:
    if as_json:
        return _read_json(data, json_depth)
    if isinstance(data, str):
        raise Unreadable(0, Refusal.BROKEN_FRAME, f"{PROTO} takes binary frames.")
    try:
        return play_pb2.ClientFrame.FromString(data)
    except DecodeError:
        raise Unreadable(0, Refusal.BROKEN_FRAME) from None


def _read_json(data: str | bytes, json_depth: int) -> play_pb2.ClientFrame:
    try:
        fields = read_object(data, json_depth)
    except ValueError as error:
        raise Unreadable(0, Refusal.BROKEN_FRAME, f"Cause: {error!s:.100}.") from None
    # One bad field fails the whole parse, so the id is read first, and a bet's fields one by one.
    frame = play_pb2.ClientFrame()
    if not _parses({"id": fields.get("id")}, frame):
        raise Unreadable(0, Refusal.BROKEN_FRAME, "Its id must be a whole number below 2^32.")
    request_id, bet = frame.id, fields.get("bet")
    bet = bet if isinstance(bet, dict) else {}
    for key in ("amount", "round"):
        # protobuf would round a long fraction to a whole number.
        if not re.fullmatch(r"[0-9]{1,19}", str(bet.get(key, 0))):
            raise Unreadable(request_id, _BET_FIELDS[key])
    if not isinstance(bet.get("area", 0), str) and type(bet.get("area", 0)) is not int:
        raise Unreadable(request_id, Refusal.UNKNOWN_AREA)
    if _parses(fields, frame):
        return frame
    for key, refusal in _BET_FIELDS.items():
        if not _parses({key: bet.get(key)}, game_pb2.Bet()):
            raise Unreadable(request_id, refusal)
    raise Unreadable(request_id, Refusal.BROKEN_FRAME, "A field has the wrong type.")


def _parses(fields: dict[str, Any], into: play_pb2.ClientFrame | game_pb2.Bet) -> bool:
    try:
        json_format.ParseDict(fields, into, ignore_unknown_fields=True)
    except (json_format.ParseError, ValueError, TypeError, OverflowError, SystemError):
        return False
    return True


def write_frame(frame: play_pb2.ServerFrame, *, as_json: bool) -> bytes:
    """A whole WebSocket frame, so that one encoding can go to any number of sockets."""
    if as_json:
        return _framed(_TEXT, to_json(frame).encode())
    return _framed(_BINARY, frame.SerializeToString())


def _framed(opcode: int, payload: bytes) -> bytes:
    length = len(payload)
    if length < 126:
        return bytes((opcode, length)) + payload
    if length < 65536:
        return bytes((opcode, 126)) + length.to_bytes(2) + payload
    return bytes((opcode, 127)) + length.to_bytes(8) + payload

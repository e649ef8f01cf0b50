import random

import pytest
from websockets.frames import Frame, Opcode

from jiule.gateway.play.unframing import Parser, take_whole


def frame(opcode, data=b"", fin=True, mask=True):
    return Frame(opcode, data, fin).serialize(mask=mask)


@pytest.mark.parametrize("size", [0, 1, 125, 126, 127, 1000])
def test_a_whole_binary_frame_needs_no_parser(size):
    found, payload = [], random.randbytes(size)
    sent = frame(Opcode.PONG) + frame(Opcode.BINARY, payload)
    assert take_whole(sent + sent[6:-1], found) == sent[6:-1]
    assert found == [None, payload]


@pytest.mark.parametrize(
    "sent",
    [
        frame(Opcode.BINARY, b"1234", mask=False),
        frame(Opcode.BINARY, b"1", fin=False),
        frame(Opcode.TEXT, b"1", fin=False),
        frame(Opcode.PING),
        frame(Opcode.PONG, b"1"),
        frame(Opcode.CLOSE),
        frame(Opcode.BINARY, bytes(70_000))[:1024],
    ],
    ids=range(7),
)
def test_any_other_frame_is_left_to_the_parser(sent):
    assert take_whole(sent, found := []) == sent
    assert not found


def test_a_parser_can_go_only_between_messages():
    parser, found, between = Parser(100), [], []
    pieces = frame(Opcode.BINARY, b"a", False), frame(Opcode.PING), frame(Opcode.CONT, b"b")
    for byte in b"".join(pieces):
        parser.take(bytes([byte]), found)
        between.append(parser.is_between_messages())
    assert between == [False] * 19 + [True]
    assert found == [None, None, Frame(Opcode.BINARY, b"ab")]
    parser.take(frame(Opcode.CLOSE), found)
    assert not parser.is_between_messages()

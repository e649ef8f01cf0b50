import pytest

from jiule.cli.operator.answers import show
from jiule.gateway.admin.operations import OPERATIONS
from jiule.runtime.rpc.wire import to_fields
from jiule.v1.game_pb2 import TableState
from jiule.v1.operator_pb2 import Health


def filled(message):
    """Gives it one of every message that it can hold."""
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        if field.message_type and not field.message_type.GetOptions().map_entry:
            inner = getattr(message, field.name)
            filled(inner.add() if hasattr(inner, "add") else inner)
    return message


@pytest.mark.parametrize("fill", [filled, lambda message: message], ids=["full", "empty"])
@pytest.mark.parametrize("kind", [o.response for o in OPERATIONS if o.response])
def test_every_answer_can_be_shown(kind, fill, capsys):
    show(to_fields(fill(kind())), kind)
    assert capsys.readouterr().out.strip()


def test_a_length_of_time_is_not_shown_as_a_date(capsys):
    state = TableState(closes_at_ms=1_750_000_000_000, room={"waiting_ms": 500, "grace_ms": 30_000})
    show(to_fields(state), TableState)
    out = capsys.readouterr().out
    assert all(one in out for one in ("room.waiting: 0.5 s", "grace: 30 s", "closesAt: 2025-06-"))


def test_health_begins_with_what_needs_attention(capsys):
    tables = [
        {"table_id": "well", "status": "playing"},
        {"table_id": "poor", "status": "playing", "house": "low"},
        {"table_id": "late", "status": "delayed"},
    ]
    books = {"audit": {"faults": 2}, "waiting_approvals": 3}
    show(to_fields(Health(tables=tables, online={"people": 7}, books=books)), Health)
    lines = capsys.readouterr().out.splitlines()
    assert lines[:6] == [
        "Tables: 2 playing, 1 delayed",
        "Houses that are low or empty: 1",
        "Online: people 7, bots 0",
        "FAULTS THAT NOBODY HAS EXAMINED: 2. `jiule admin faults` lists them.",
        "No scheduled audit has finished yet.",
        "Transfers that wait for approval: 3",
    ]
    assert [line.split()[0] for line in lines[-3:]] == ["poor", "late", "well"]

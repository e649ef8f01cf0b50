import pytest

from jiule.cli.operator.answers import show
from jiule.office.operations import OPERATIONS
from jiule.runtime.rpc.wire import to_fields
from jiule.v1.game_pb2 import TableState
from jiule.v1.operator_pb2 import Health, NoteList, Timeline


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
        {"table_id": "well", "status": "playing", "takes_bets": True},
        {"table_id": "poor", "status": "playing", "house": "low", "takes_bets": True},
        {"table_id": "late", "status": "delayed"},
    ]
    books = {"audit": {"faults": 2}, "waiting_approvals": 3}
    show(to_fields(Health(tables=tables, online={"people": 7}, books=books)), Health)
    lines = capsys.readouterr().out.splitlines()
    assert lines[:7] == [
        "Tables: 2 playing, 1 delayed",
        "Tables that take no bets: 1",
        "Houses that are low or empty: 1",
        "Online: people 7, bots 0",
        "FAULTS THAT NOBODY HAS EXAMINED: 2. `jiule admin faults` lists them.",
        "No scheduled audit has finished yet.",
        "Transfers that wait for approval: 3",
    ]
    assert [line.split()[0] for line in lines[-3:]] == ["poor", "late", "well"]


def test_a_timeline_says_in_one_line_what_happened(capsys):
    late = {"bet": {"area": "AREA_DAO", "amount": 500}, "refusal": "REFUSAL_BETTING_CLOSED"}
    bets = [{"bet": {"area": "AREA_SHUN", "amount": 100}}, {**late, "late_by_ms": 1500}]
    played = {"table_id": "t", "round": 7, "bets": bets}
    credit = {"entry": {"amount": 5, "balance_after": 905}, "operator": "li", "operator_key": "k"}
    events = [
        {"round": played},
        {"round": {**played, "bets": bets[:1], "result": {"net": -100, "balance_after": 900}}},
        {"transfer": {**credit, "reason": "sorry"}},
        {"action": {"action": "suspend", "operator": "li", "reason": "abuse"}},
    ]
    show(to_fields(Timeline(events=events, cursor="1~2")), Timeline)
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]] == [
        "at what amount balanceAfter details",
        "0 round t/7 100 on shun; 500 on dao REFUSED (betting_closed, lateBy 1.5 s); not paid yet",
        "0 round t/7 -100 900 100 on shun",
        "0 transfer by li 5 905 sorry; key k",
        "0 suspend by li abuse; not known to be done",
        "For the next page, add --cursor '1~2'",
    ]


def test_the_last_page_offers_no_next(capsys):
    show(to_fields(NoteList()), NoteList)
    assert capsys.readouterr().out == "notes: none\n"

from dataclasses import fields

from jiule.rules.refusals import Refusal
from jiule.rules.room import Room
from jiule.runtime.rpc.wire import room_from_wire, room_to_wire
from jiule.v1 import game_pb2 as pb


def test_every_field_of_a_room_reaches_the_wallet():
    """It fails when a field is added to `Room` and not to game.proto."""

    def unusual(default):
        kinds = {bool: not default, tuple: (1, 2), type(None): 7}
        return kinds.get(type(default)) if type(default) in kinds else default + 1

    values = {field.name: unusual(field.default) for field in fields(Room)[2:]}
    room = Room(id="a", name="b", **values)
    assert room_from_wire(room_to_wire(room), room.house_coins) == room
    plain = Room(id="a", name="b")
    assert room_from_wire(room_to_wire(plain), plain.house_coins) == plain


def test_the_rules_and_the_protos_have_the_same_refusals():
    assert {f"REFUSAL_{one.name}" for one in Refusal} == set(pb.Refusal.keys()[1:])

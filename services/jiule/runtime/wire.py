"""Converts the game's words to and from their protobuf forms."""

from collections.abc import Iterable
from typing import Final

from jiule.rules.areas import AREAS, AreaResult
from jiule.rules.players import PlayerKind, kind_of
from jiule.rules.refusals import Refusal
from jiule.rules.room import Room
from jiule.runtime.errors import Conflict
from jiule.v1 import game_pb2 as pb

REFUSALS: Final = {refusal: pb.Refusal.Value(f"REFUSAL_{refusal.name}") for refusal in Refusal}
REFUSAL_WORDS: Final = {number: refusal.value for refusal, number in REFUSALS.items()}

_RESULTS: Final = {one: pb.AreaResult.Value(f"AREA_RESULT_{one.name}") for one in AreaResult}
_KINDS: Final = {kind: pb.PlayerKind.Value(f"PLAYER_KIND_{kind.name}") for kind in PlayerKind}

RETRY: Final = pb.Verdict(outcome=pb.OUTCOME_RETRY)


def verdict_to_wire(refusal: Refusal | None, balance: pb.Balance | None = None) -> pb.Verdict:
    if refusal is None:
        return pb.Verdict(outcome=pb.OUTCOME_ACCEPTED, balance=balance)
    return pb.Verdict(outcome=pb.OUTCOME_REFUSED, refusal=REFUSALS[refusal], balance=balance)


def player_to_wire(player_id: str | None) -> pb.Player | None:
    return pb.Player(player_id=player_id, kind=_KINDS[kind_of(player_id)]) if player_id else None


def results_to_wire(results: Iterable[AreaResult]) -> list[pb.AreaResult.ValueType]:
    return [_RESULTS[result] for result in results]


def results_from_wire(numbers: Iterable[pb.AreaResult.ValueType]) -> tuple[AreaResult, ...]:
    by_number = {number: result for result, number in _RESULTS.items()}
    numbers = list(numbers)
    if len(numbers) != len(AREAS) or not by_number.keys() >= set(numbers):
        raise Conflict("each of the six areas needs a result")
    return tuple(by_number[number] for number in numbers)


def room_to_wire(room: Room) -> pb.Room:
    return pb.Room(**{field.name: getattr(room, field.name) for field in pb.Room.DESCRIPTOR.fields})

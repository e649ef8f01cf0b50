"""Converts the game's words to and from their protobuf forms."""

import json
from collections.abc import Iterable
from typing import Any, Final

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from jiule.fairness.commitment import ClosedBets, Commitment, Seal
from jiule.rules.areas import AREAS, AreaResult
from jiule.rules.players import PlayerKind, kind_of
from jiule.rules.refusals import Refusal
from jiule.rules.room import Room
from jiule.runtime.codes import Code, WarningCode
from jiule.runtime.errors import Archived, Conflict, NotFound
from jiule.v1 import game_pb2 as pb
from jiule.v1 import table_pb2

REFUSALS: Final = {refusal: pb.Refusal.Value(f"REFUSAL_{refusal.name}") for refusal in Refusal}
REFUSAL_WORDS: Final = {number: refusal.value for refusal, number in REFUSALS.items()}

_RESULTS: Final = {one: pb.AreaResult.Value(f"AREA_RESULT_{one.name}") for one in AreaResult}
_KINDS: Final = {kind: pb.PlayerKind.Value(f"PLAYER_KIND_{kind.name}") for kind in PlayerKind}


def verdict_to_wire(refusal: Refusal | None) -> pb.Verdict:
    if refusal is None:
        return pb.Verdict(outcome=pb.OUTCOME_ACCEPTED)
    return pb.Verdict(outcome=pb.OUTCOME_REFUSED, refusal=REFUSALS[refusal])


def refusal_from_wire(number: pb.Refusal.ValueType) -> Refusal:
    if number not in REFUSAL_WORDS:
        raise Conflict("that refusal is not known")
    return Refusal(REFUSAL_WORDS[number])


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


def winners_to_wire(winners: Iterable[tuple[str, int]]) -> list[pb.Winner]:
    return [pb.Winner(player=player_to_wire(player_id), net=net) for player_id, net in winners]


def room_to_wire(room: Room) -> pb.Room:
    return pb.Room(**{field.name: getattr(room, field.name) for field in pb.Room.DESCRIPTOR.fields})


def room_from_wire(room: pb.Room, house_coins: int) -> Room:
    """An `optional` field that is absent gets the room's default."""
    values = {}
    for field in pb.Room.DESCRIPTOR.fields:
        if not field.has_presence or room.HasField(field.name):  # type: ignore[arg-type]
            value = getattr(room, field.name)
            values[field.name] = tuple(value) if field.is_repeated else value
    return Room(**values, house_coins=house_coins)  # type: ignore[arg-type]


def commitment_parts_to_wire(commitment: Commitment) -> pb.CommitmentParts:
    return pb.CommitmentParts(
        previous=commitment.terms.previous,
        seed_hash=commitment.seed_hash,
        signature=commitment.signature,
        dealer_key=commitment.dealer_key,
        beacon_chain=commitment.terms.beacon_chain,
        beacon_round=commitment.terms.beacon_round,
    )


def seal_to_wire(seal: Seal, bets: ClosedBets) -> pb.Seal:
    return pb.Seal(seal=seal.seal, signature=seal.signature, bets_root=bets.bets_root)


def to_fields(message: Message) -> dict[str, Any]:
    """protobuf's JSON form, with zero values printed."""
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def to_json(message: Message) -> str:
    return json.dumps(to_fields(message), ensure_ascii=False, separators=(",", ":"))


def optional_field(message: Message, name: str) -> Any:
    """Its value, or None if it is absent."""
    return getattr(message, name) if message.HasField(name) else None


def warn(answer: Any, code: WarningCode, words: str) -> None:
    """Adds to an answer's `warning`, which is for people, and to its `warning_codes`."""
    answer.warning = "; ".join(filter(None, (answer.warning, words)))
    answer.warning_codes = f"{answer.warning_codes} {code}".strip()


def proof_in(found: table_pb2.ListProofsResponse, round: int) -> str:
    """From the answer to a request for that one round."""
    if 0 < round <= found.archived_through:
        raise Archived
    if not found.proofs:
        raise NotFound("that round has not been revealed", code=Code.NO_SUCH_ROUND)
    return found.proofs[0]

"""One round in a file: its proof, what a witness saw of it, or both."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from pydantic import BaseModel, Field, ValidationError

from jiule.fairness.beacon import Chain
from jiule.fairness.checks import faults_of
from jiule.fairness.proof import Proof, read_proof, write_proof
from jiule.witness.sightings import Witnessed


@dataclass(frozen=True, slots=True)
class Entry:
    table_id: str
    round: int
    proof: Proof | None
    """None if the witness was given none that could be read."""
    witnessed: Witnessed | None = None
    recorded_faults: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Trust:
    beacon_chain: Chain
    keys: Collection[bytes]
    """The dealer's. With none, any key will do."""


class _WitnessFields(BaseModel):
    table_id: str = Field(alias="tableId")
    round: int
    witnessed: Witnessed
    faults: tuple[str, ...] = ()


def read_entry(value: object) -> Entry:
    """Reads parsed JSON. Raises ValueError with the name of the field that is wrong."""
    if not isinstance(value, dict) or "witnessed" not in value:
        alone = read_proof(value)
        return Entry(alone.commitment.terms.table_id, alone.commitment.terms.round, alone)
    try:
        fields = _WitnessFields.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    proof = None if fields.faults and "format" not in value else read_proof(value)
    return Entry(fields.table_id, fields.round, proof, fields.witnessed, fields.faults)


def write_entry(entry: Entry, **evidence: object) -> str:
    fields = {"tableId": entry.table_id, "round": entry.round}
    fields |= json.loads(write_proof(entry.proof)) if entry.proof else {}
    fields |= {"witnessed": entry.witnessed.model_dump()} if entry.witnessed else {}
    fields |= {"faults": entry.recorded_faults} if entry.recorded_faults else {}
    return json.dumps(fields | evidence, separators=(",", ":"))


def faults_in(entry: Entry, trust: Trust) -> Iterator[str]:
    if entry.witnessed:
        yield from entry.witnessed.contradictions()
    if proof := entry.proof:
        yield from faults_of(proof, trust.beacon_chain)
        if trust.keys and proof.commitment.dealer_key not in trust.keys:
            yield f"dealer key: {proof.commitment.dealer_key.hex()} is not pinned"
        if entry.witnessed:
            yield from entry.witnessed.faults_of(proof)


def was_missed(entry: Entry) -> bool:
    """Its proof is there, but its witness did not see it being played."""
    return bool(entry.witnessed and entry.proof and not entry.witnessed.saw_all_of(entry.proof))


def ms_before_beacon(entry: Entry, chain: Chain) -> float | None:
    """How long before its beacon was due the seal was seen. None for a round that has neither."""
    if not (entry.witnessed and entry.witnessed.seals and entry.proof):
        return None
    beacon_round = entry.proof.commitment.terms.beacon_round
    return chain.due_at_ms(beacon_round) - entry.witnessed.seals[0].at_ms if beacon_round else None


def as_ranges(rounds: Iterable[int]) -> str:
    """Such as "3, 7-9"."""
    runs = groupby(enumerate(sorted(set(rounds))), lambda pair: pair[1] - pair[0])
    ranges = [[round for _, round in run] for _, run in runs]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in ranges)

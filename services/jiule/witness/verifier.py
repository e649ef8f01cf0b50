"""Checks any number of rounds, in any order, and then the chains between them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from jiule.fairness.checks import chain_faults_of
from jiule.fairness.commitment import Terms
from jiule.witness.entries import Entry, Trust, as_ranges, faults_in, ms_before_beacon, was_missed


class Tally:
    """What is worth saying of rounds that were checked, apart from their faults."""

    def __init__(self, trust: Trust) -> None:
        self.count = self.with_beacon = 0
        self._trust = trust
        self._keys: dict[bytes, tuple[str, int]] = {}
        """With the first round that each was found to sign."""
        self._missed: defaultdict[str, list[int]] = defaultdict(list)
        self._sealed_late: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, entry: Entry) -> None:
        self.count += 1
        if entry.proof:
            self.with_beacon += entry.proof.beacon_signature is not None
            self._keys.setdefault(entry.proof.commitment.dealer_key, (entry.table_id, entry.round))
        ahead_ms = ms_before_beacon(entry, self._trust.beacon_chain)
        if was_missed(entry):
            self._missed[entry.table_id].append(entry.round)
        elif ahead_ms is not None and ahead_ms <= 0:
            self._sealed_late[entry.table_id].append(entry.round)

    def remarks(self) -> Iterator[str]:
        for table_id, rounds in self._missed.items():
            yield f"missed at {table_id!r}, and checked only afterwards: {_rounds(rounds)}"
        for table_id, rounds in self._sealed_late.items():
            yield f"timing unproved at {table_id!r}, sealed after its beacon: {_rounds(rounds)}"
        for key, (table_id, round) in () if self._trust.keys else self._keys.items():
            first = f", first at {table_id!r} round {round}" * (len(self._keys) > 1)
            yield f"unpinned dealer key {key.hex()}{first}: give --key to prove whose it is"

    def all_hold(self) -> str:
        """The last line, when no round has a fault."""
        words = f"all {self.count} proofs hold ({self.with_beacon} with a beacon)"
        if self._trust.keys or len(self._keys) < 2:
            return words
        return (
            f"{words}, but under {len(self._keys)} different dealer keys: "
            "either the operator changed its key, or some are forged"
        )


class Verifier:
    def __init__(self, trust: Trust) -> None:
        self.tally = Tally(trust)
        self._trust = trust
        self._seen: dict[tuple[str, int], tuple[Terms, bytes]] = {}

    def check(self, entry: Entry) -> list[str]:
        self.tally.add(entry)
        faults = list(faults_in(entry, self._trust))
        if proof := entry.proof:
            known = proof.commitment.terms, proof.seal.seal
            if self._seen.setdefault((entry.table_id, entry.round), known)[1] != proof.seal.seal:
                faults.append("chain: the round has two different seals")
        # Some faults, such as a proof that never came, only the witness can know of.
        return faults or [
            f"its witness recorded {json.dumps(fault)}" for fault in entry.recorded_faults
        ]

    def check_chains(self, *, allow_gaps: bool) -> Iterator[tuple[Terms, str]]:
        """By round number, since a shell lists round-10.json before round-9.json."""
        rounds = [self._seen[key] for key in sorted(self._seen)]
        for (earlier, seal), (later, _) in pairwise(rounds):
            follows = later.round == earlier.round + 1
            if earlier.table_id == later.table_id and (follows or not allow_gaps):
                hint = "" if follows else "; if the proofs are a selection, give --allow-gaps"
                yield from ((later, one + hint) for one in chain_faults_of(earlier, seal, later))


def _rounds(numbers: list[int]) -> str:
    return f"round{'s' * (len(numbers) > 1)} {as_ranges(numbers)}"

"""`jiule verify`."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import typer

from jiule.cli.options import Config
from jiule.cli.progress import progress_bar
from jiule.cli.proofs import proofs_in
from jiule.fairness.beacon import Chain
from jiule.fairness.checks import chain_faults_of, faults_of
from jiule.fairness.commitment import Terms
from jiule.fairness.proof import Proof
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.file import load_settings


def verify(
    sources: Annotated[
        list[str], typer.Argument(help="Files, - for standard input, or a table's URL.")
    ],
    key: Annotated[
        list[str] | None,
        typer.Option(
            help="The dealer's public key in hex. Repeat it for each key that is trusted."
        ),
    ] = None,
    allow_gaps: Annotated[
        bool, typer.Option("--allow-gaps", help="The proofs are a selection, not a whole run.")
    ] = False,
    config: Config = None,
) -> None:
    """Check proofs, with no server. Exits 0 if all hold, 1 if one does not, 2 if unreadable."""
    if not all(re.fullmatch("[0-9a-fA-F]{64}", one) for one in key or ()):
        raise SetupError("--key must be 64 hex digits")
    verifier = Verifier(
        load_settings(config).beacon.chain.to_chain(), {bytes.fromhex(one) for one in key or ()}
    )
    failed: set[tuple[str, int]] = set()

    def report(terms: Terms, fault: str) -> None:
        failed.add((terms.table_id, terms.round))
        print(f"FAILED {terms.table_id!r} round {terms.round}: {fault}")

    with progress_bar("Rounds") as progress:
        for source in sources:
            for proof in proofs_in(source):
                for fault in verifier.check(proof):
                    report(proof.commitment.terms, fault)
                progress(verifier.count, None)
    for terms, fault in verifier.check_chains(allow_gaps=allow_gaps):
        report(terms, fault)
    for unpinned in verifier.keys if not key else ():
        print(f"unpinned dealer key {unpinned.hex()}: give --key to prove whose it is")
    print(
        f"{len(failed)} of {verifier.count} proofs failed"
        if failed
        else f"all {verifier.count} proofs hold ({verifier.with_beacon} with a beacon)"
    )
    raise typer.Exit(bool(failed))


class Verifier:
    def __init__(self, beacon_chain: Chain, pinned_keys: set[bytes]) -> None:
        self.count = self.with_beacon = 0
        self.keys: dict[bytes, None] = {}
        self._beacon_chain = beacon_chain
        self._pinned_keys = pinned_keys
        self._seen: dict[tuple[str, int], tuple[Terms, bytes]] = {}

    def check(self, proof: Proof) -> Iterator[str]:
        terms, key = proof.commitment.terms, proof.commitment.dealer_key
        self.count += 1
        self.with_beacon += proof.beacon_signature is not None
        self.keys[key] = None
        yield from faults_of(proof, self._beacon_chain)
        if self._pinned_keys and key not in self._pinned_keys:
            yield f"dealer key: {key.hex()} is not pinned"
        _, seal = self._seen.setdefault((terms.table_id, terms.round), (terms, proof.seal.seal))
        if seal != proof.seal.seal:
            yield "chain: the round has two different seals"

    def check_chains(self, *, allow_gaps: bool) -> Iterator[tuple[Terms, str]]:
        """By round number, since a shell lists round-10.json before round-9.json."""
        rounds = [self._seen[key] for key in sorted(self._seen)]
        for (earlier, seal), (later, _) in pairwise(rounds):
            follows = later.round == earlier.round + 1
            if earlier.table_id == later.table_id and (follows or not allow_gaps):
                yield from ((later, fault) for fault in chain_faults_of(earlier, seal, later))

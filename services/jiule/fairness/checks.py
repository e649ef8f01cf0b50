"""What a verifier checks of a proof."""

from collections.abc import Iterator

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from jiule.fairness.beacon import QUICKNET, Chain
from jiule.fairness.commitment import ZERO_HASH, Terms, commitment_of, seal_of
from jiule.fairness.proof import Proof, mix_of
from jiule.fairness.shuffle import shuffle
from jiule.rules.deal import deal_from


def faults_of(proof: Proof, beacon_chain: Chain = QUICKNET) -> Iterator[str]:
    """Yields each check that the proof fails, as "name: reason"."""
    committed = proof.commitment
    terms = committed.terms
    if terms.round < 1 or (terms.round == 1) != (terms.previous == ZERO_HASH):
        yield "chain: rounds count from 1, and only round 1 follows no seal"
    if commitment_of(terms, committed.seed_hash) != committed.commitment:
        yield "commitment: it does not follow from the terms and the seed"
    if not _signed(committed.dealer_key, committed.signature, committed.commitment):
        yield "commitment signature: the dealer key did not make it"
    if seal_of(committed.commitment, proof.bets) != proof.seal.seal:
        yield "seal: it does not follow from the commitment and the bets"
    if not _signed(committed.dealer_key, proof.seal.signature, proof.seal.seal):
        yield "seal signature: the dealer key did not make it"
    if proof.beacon_signature is not None:
        if terms.beacon_chain != beacon_chain.hash:
            yield f"beacon: {terms.beacon_chain.hex()} is not the trusted chain"
        elif terms.beacon_round != beacon_chain.round_for(terms.closes_at_ms):
            yield "beacon timing: it is not the first one due 2 s after betting closed"
        elif not beacon_chain.signed(terms.beacon_round, proof.beacon_signature):
            yield "beacon signature: the chain did not make it for that round"
    mix = mix_of(proof.bets, proof.beacon_signature)
    if deal_from(shuffle(proof.seed, committed.commitment, mix)) != proof.deal:
        yield "cards: they do not follow from the seed"


def chain_faults_of(earlier: Terms, earlier_seal: bytes, later: Terms) -> Iterator[str]:
    """Checks that one round comes straight after another of its table."""
    if later.round != earlier.round + 1:
        yield f"chain: there is a gap, since the round before it is {earlier.round}"
    elif later.previous != earlier_seal:
        yield f"chain: it does not follow the seal of round {earlier.round}"


def _signed(public_key: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True

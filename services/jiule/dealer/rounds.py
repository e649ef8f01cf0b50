"""The dealer's three acts: commit, seal and reveal."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.fairness.commitment import (
    ClosedBets,
    Commitment,
    Seal,
    Terms,
    commitment_of,
    seal_of,
    seed_hash_of,
)
from jiule.fairness.proof import Proof, mix_of
from jiule.fairness.shuffle import shuffle
from jiule.rules.deal import deal_from


def commit(terms: Terms, seed: bytes, key: Ed25519PrivateKey) -> Commitment:
    seed_hash = seed_hash_of(seed)
    commitment = commitment_of(terms, seed_hash)
    public_key = key.public_key().public_bytes_raw()
    return Commitment(terms, seed_hash, commitment, key.sign(commitment), public_key)


def seal(commitment: Commitment, bets: ClosedBets, key: Ed25519PrivateKey) -> Seal:
    sealed = seal_of(commitment.commitment, bets)
    return Seal(sealed, key.sign(sealed))


def reveal(
    commitment: Commitment,
    bets: ClosedBets,
    sealed: Seal,
    seed: bytes,
    beacon_signature: bytes | None = None,
) -> Proof:
    deck = shuffle(seed, commitment.commitment, mix_of(bets, beacon_signature))
    return Proof(commitment, bets, sealed, seed, deal_from(deck), beacon_signature)

import json
from contextlib import suppress
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiule.fairness.beacon import QUICKNET
from jiule.fairness.checks import faults_of
from jiule.fairness.drbg import HmacDrbg
from jiule.fairness.merkle import leaf_of, path_of, root_of, tree_of
from jiule.fairness.proof import read_proof, write_proof
from jiule.rules.areas import Area
from tests.harness.anything import json_values
from tests.harness.proofs import chain_of_proofs, each_change
from tests.harness.relay import Beacon
from tests.harness.tools import vectors

BEACON = Beacon()
(PROOF,) = chain_of_proofs(1, BEACON)


def faults(fields):
    try:
        return list(faults_of(read_proof(fields), BEACON.chain))
    except ValueError as error:
        return [str(error)]


def test_the_generator_passes_nists_vectors():
    cases = json.loads(vectors("nist-hmac-drbg-sha256.json").read_text())["cases"]
    assert cases
    for case in cases:
        inputs = (case[key] for key in ("entropyInput", "nonce", "personalizationString"))
        generator = HmacDrbg(*map(bytes.fromhex, inputs))
        generator.generate(128)
        assert generator.generate(128).hex() == case["returnedBits"].lower()


def test_the_outside_proofs_hold_and_are_written_back_the_same():
    lines = vectors("proofs.jsonl").read_text().splitlines()
    assert lines
    for fields in map(json.loads, lines):
        proof, written = read_proof(fields), json.loads(write_proof(read_proof(fields)))
        assert list(faults_of(proof)) == []
        assert written == {key: fields[key] for key in written}
        leaves = [
            leaf_of(bytes.fromhex(bet["betId"]), Area[bet["area"].upper()], bet["amount"])
            for bet in fields["bets"]
        ]
        assert root_of(leaves) == proof.bets.bets_root


def test_real_beacons_verify_for_their_own_round_only():
    published = json.loads(vectors("drand-quicknet.json").read_text())
    assert published["chain"]["hash"] == QUICKNET.hash.hex()
    for beacon in published["beacons"]:
        signature = bytes.fromhex(beacon["signature"])
        assert QUICKNET.signed(beacon["round"], signature)
        assert not QUICKNET.signed(beacon["round"] + 2, signature)


@pytest.mark.parametrize(("before_due_ms", "round"), [(2001, 100), (2000, 100), (1999, 101)])
def test_a_round_takes_the_first_beacon_due_two_seconds_after_its_close(before_due_ms, round):
    assert QUICKNET.round_for(QUICKNET.due_at_ms(100) - before_due_ms) == round


@pytest.mark.parametrize("proof", [PROOF, *chain_of_proofs(2)[1:]], ids=["beacon", "plain"])
def test_changing_any_one_field_fails_a_proof(proof):
    assert faults(proof) == []
    changes = list(each_change(proof))
    assert len(changes) >= 25
    assert [changed for changed in changes if not faults(changed)] == []


def test_a_commitment_to_a_beacon_long_past_fails():
    (proof,) = chain_of_proofs(1, BEACON, beacon_rounds_early=500)
    assert [fault.split(":")[0] for fault in faults(proof)] == ["beacon timing"]


def test_a_beacon_of_an_unknown_chain_fails():
    assert "not the trusted chain" in next(faults_of(read_proof(PROOF)))


@given(st.sampled_from(sorted(PROOF)), json_values)
def test_the_reader_takes_any_json_without_a_traceback(key, value):
    with suppress(ValueError):
        read_proof(value)
    assert faults({**PROOF, key: value}) or value == PROOF[key]


def rfc_6962(leaves, position):
    """The root and a leaf's path, by the RFC's recursive definition."""
    if len(leaves) == 1:
        return sha256(b"\0" + leaves[0]).digest(), []
    split = 1 << (len(leaves) - 1).bit_length() - 1
    left, left_path = rfc_6962(leaves[:split], position)
    right, right_path = rfc_6962(leaves[split:], position - split)
    path = [*left_path, right] if position < split else [*right_path, left]
    return sha256(b"\1" + left + right).digest(), path


@pytest.mark.parametrize("count", [1, 2, 3, 5, 7, 8, 13, 33])
def test_the_tree_and_its_paths_are_those_of_rfc_6962(count):
    leaves = [bytes([number]) for number in range(count)]
    for position in range(count):
        assert (root_of(leaves), path_of(tree_of(leaves), position)) == rfc_6962(leaves, position)

"""Prints cases for the browser's verifier, as JSON."""

import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jiule.fairness.merkle import leaf_of, path_of, root_of, tree_of
from tests.harness.proofs import chain_of_proofs, dealt_again, each_change
from tests.harness.relay import Beacon


def tree(count):
    leaves = [leaf_of(bytes(16), 1, amount + 1) for amount in range(count)]
    paths = [[node.hex() for node in path_of(tree_of(leaves), at)] for at in range(count)]
    return {"betCount": count, "betsRoot": root_of(leaves).hex(), "paths": paths}


beacon, key = Beacon(), Ed25519PrivateKey.generate()
sound = [*chain_of_proofs(1, beacon), *chain_of_proofs(50, key=key)]
broken = [*each_change(sound[0]), *each_change(sound[2]), *chain_of_proofs(1, beacon, 500)]
cases = {"sound": sound, "broken": broken, "trees": [tree(count) for count in (1, 2, 5, 8, 13)]}
cases |= {"byAStranger": dealt_again(sound[2]), "byTheDealer": dealt_again(sound[2], key)}
print(json.dumps({"chain": beacon.settings()["chain"], **cases}))

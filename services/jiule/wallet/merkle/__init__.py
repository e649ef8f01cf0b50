"""A round's Merkle tree, and the paths that prove a bet is in it."""

"""Checks a table from outside: saved proofs, or each round as it is played."""

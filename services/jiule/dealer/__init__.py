"""Owns seeds, seals, deals and proofs."""

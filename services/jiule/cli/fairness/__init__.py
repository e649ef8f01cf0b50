"""The commands that check deals, and how they read proofs."""

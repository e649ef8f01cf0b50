"""The ledger's own accounts. Each has entries but no balance, so that no row is hot."""

from typing import Final

MINT: Final = "mint"
"""Where new coins come from."""
FORFEITS: Final = "forfeits"
"""Takes the coins that are lost by running away."""
CLEARING: Final = "clearing"
"""Balances each chunk of a payment, and is back at zero when the round is settled."""

SYSTEM_ACCOUNTS: Final = MINT, FORFEITS, CLEARING

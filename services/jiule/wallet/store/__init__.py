"""The wallet's SQL, by subject. Locks go in one order: table, round, accounts by id, bank."""

from typing import Final

from jiule.wallet.store import (
    accounts,
    banks,
    bets,
    blocks,
    feed,
    history,
    reports,
    rounds,
    transfers,
)

__all__ = [
    "accounts",
    "banks",
    "bets",
    "blocks",
    "feed",
    "history",
    "reports",
    "rounds",
    "transfers",
]

SCHEMA: Final = "jiule_wallet"

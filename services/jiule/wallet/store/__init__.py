"""The wallet's SQL, by subject. docs/architecture.md gives the order of its locks."""

from typing import Final

from jiule.wallet.store import (
    accounts,
    banks,
    bets,
    blocks,
    feed,
    history,
    payments,
    reports,
    rounds,
    standings,
    transfers,
)

__all__ = [
    "accounts",
    "banks",
    "bets",
    "blocks",
    "feed",
    "history",
    "payments",
    "reports",
    "rounds",
    "standings",
    "transfers",
]

SCHEMA: Final = "jiule_wallet"

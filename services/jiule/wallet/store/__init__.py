"""The wallet's SQL, by subject. docs/architecture.md gives the order of its locks."""

from typing import Final

from jiule.wallet.store import (
    account_pages,
    accounts,
    approvals,
    banks,
    bets,
    blocks,
    faults,
    feed,
    history,
    limits,
    orders,
    packs,
    payments,
    players,
    reports,
    rounds,
    staff,
    standings,
    statements,
    tokens,
    transfers,
)

__all__ = [
    "account_pages",
    "accounts",
    "approvals",
    "banks",
    "bets",
    "blocks",
    "faults",
    "feed",
    "history",
    "limits",
    "orders",
    "packs",
    "payments",
    "players",
    "reports",
    "rounds",
    "staff",
    "standings",
    "statements",
    "tokens",
    "transfers",
]

SCHEMA: Final = "jiule_wallet"

"""The SQL of operators' work, by subject."""

from jiule.office.store import (
    actions,
    bets,
    notes,
    operators,
    play,
    players,
    replaced_tokens,
    search,
    statements,
    sums,
    transfers,
)

__all__ = [
    "actions",
    "bets",
    "notes",
    "operators",
    "play",
    "players",
    "replaced_tokens",
    "search",
    "statements",
    "sums",
    "transfers",
]

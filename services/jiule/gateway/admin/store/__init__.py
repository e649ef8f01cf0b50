"""The SQL of operators' work, by subject."""

from jiule.gateway.admin.store import actions, notes, operators, players, replaced_tokens, search

__all__ = ["actions", "notes", "operators", "players", "replaced_tokens", "search"]

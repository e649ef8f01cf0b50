"""The SQL of operators' work, by subject."""

from jiule.gateway.admin.store import actions, notes, players, search

__all__ = ["actions", "notes", "players", "search"]

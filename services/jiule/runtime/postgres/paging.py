"""Lists are paged by key, newest first."""

from typing import Final

MAX_PAGE: Final = 100
NEWEST: Final = 2**63 - 1
"""Stands for `before` on the first page."""


def page_size(limit: int) -> int:
    return min(limit, MAX_PAGE) if limit > 0 else MAX_PAGE

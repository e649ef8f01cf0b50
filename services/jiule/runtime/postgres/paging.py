"""Lists are paged by key, newest first."""

import re
from typing import Final

from jiule.runtime.codes import Code
from jiule.runtime.errors import Conflict

MAX_PAGE: Final = 100
NEWEST: Final = 2**63 - 1
"""Stands for `before` on the first page."""


def page_size(limit: int) -> int:
    return min(limit, MAX_PAGE) if limit > 0 else MAX_PAGE


def read_cursor(cursor: str, pattern: str) -> tuple[str, ...]:
    """The groups of a cursor that fits the pattern."""
    if match := re.fullmatch(pattern, cursor):
        return match.groups()
    raise Conflict("that cursor did not come from this list", code=Code.BAD_CURSOR)

"""Sends long arrays to PostgreSQL quickly."""

import json
from collections.abc import Sequence


def array_literal(values: Sequence[int | None]) -> str:
    """Numbers or booleans as text, for `$1::text::bigint[]`. asyncpg's encoding is much slower."""
    return "{" + json.dumps(values)[1:-1] + "}"

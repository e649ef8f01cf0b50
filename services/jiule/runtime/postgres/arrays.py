"""Long arrays as text, for `$1::text::bigint[]` and the like. asyncpg takes 1 µs for each item."""

import json
from collections.abc import Collection, Sequence


def array_literal(values: Sequence[int | None]) -> str:
    """Of numbers or booleans."""
    return "{" + json.dumps(values)[1:-1] + "}"


def text_array(values: Collection[str]) -> str:
    # No text in PostgreSQL can hold this character.
    joined = "\0".join(values)
    if not values:
        return "{}"
    if joined.count("\0") >= len(values):
        raise ValueError("a text for PostgreSQL holds the character U+0000")
    return '{"' + joined.replace("\\", "\\\\").replace('"', '\\"').replace("\0", '","') + '"}'


def bytes_array(values: Collection[bytes]) -> str:
    return r"{\\x" + r",\\x".join(map(bytes.hex, values)) + "}" if values else "{}"

"""Reads a JSON object from a stranger."""

import json
import re
from typing import Any, Final

_STRINGS: Final = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_BRACKETS: Final = re.compile(r"[][{}]")


def read_object(data: str | bytes, max_depth: int) -> dict[str, Any]:
    """Raises ValueError with the cause. A fraction is kept as its text, so no digit is lost."""
    text = data if isinstance(data, str) else data.decode("utf-8-sig")
    if text.count("{") + text.count("[") > max_depth:
        depth = 0
        for bracket in _BRACKETS.findall(_STRINGS.sub("", text)):
            depth += 1 if bracket in "[{" else -1
            if depth > max_depth:
                raise ValueError(f"JSON may be nested {max_depth} deep at most")
    value = json.loads(text, parse_float=str, parse_constant=str)
    if not isinstance(value, dict):
        raise ValueError("it must be a JSON object")
    return value

"""Says what is wrong with some settings, and names the key."""

import difflib
from collections.abc import Sequence
from datetime import timedelta, timezone
from typing import get_args

from pydantic_core import ErrorDetails

from jiule.runtime.settings.section import Section


def describe(error: ErrorDetails, root: type[Section], language: str = "YAML") -> str:
    place = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    reason = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if key == ".crowd.utc_offset_minutes":
        reason = f"take it out, and put `time_zone: {_zone_at(error['input'])}` at the top level"
    elif key == ".accounts.external.private_ids":
        reason = "take it out: new players always get random ids, and the others keep theirs"
    elif error["type"] == "extra_forbidden":
        similar = difflib.get_close_matches(str(place[-1]), _keys_under(root, place[:-1]), n=1)
        reason = "unknown key" + (f"; did you mean {similar[0]}?" if similar else "")
    elif error["type"] == "model_type":
        reason = "should be a mapping of keys to values"
    elif error["input"] is None:
        reason = f"is empty, and {reason}"
    elif error["type"] == "string_type" and isinstance(error["input"], int | float):
        read_as = "true or false" if isinstance(error["input"], bool) else "a number"
        reason = f"should be text, but {language} reads it as {read_as}; put it in quotes"
    elif not isinstance(error["input"], dict | list):
        reason += f" (got {error['input']!r:.60})"
    return f"{key.lstrip('.')}: {reason}" if key else reason


def _zone_at(minutes: object) -> str:
    if isinstance(minutes, int) and minutes != 480 and abs(minutes) <= 840:
        return str(timezone(timedelta(minutes=round(minutes / 15) * 15)))
    return "Asia/Shanghai"


def _keys_under(section: type[Section], place: Sequence[int | str]) -> list[str]:
    for part in place:
        if isinstance(part, str) and part in section.model_fields:
            annotation = section.model_fields[part].annotation
            for inner in (annotation, *get_args(annotation)):
                if isinstance(inner, type) and issubclass(inner, Section):
                    section = inner
    return list(section.model_fields)

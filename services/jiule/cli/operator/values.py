"""One value of an answer, as a person reads it."""

import re
from datetime import datetime
from typing import Any, Final

from jiule.rules.areas import AREAS

_ENUM: Final = re.compile(r"^(PLAYER_KIND|AREA_RESULT|AREA|PHASE|SEAT|REFUSAL)_(UNSPECIFIED)?")
_MOMENT: Final = re.compile(r"(^at|At|Until|From|Time)Ms$")


def words(key: str, value: Any) -> str:
    name = key.rpartition(".")[2]
    if name in ("totals", "stakes", "results") and len(value) == len(AREAS):
        by_area = zip(AREAS, value, strict=True)
        return ", ".join(f"{area.key} {words('kind', one)}" for area, one in by_area if one != "0")
    if isinstance(value, list):
        return " ".join(map(str, value))
    if name.endswith("Ms") and int(value or 0):
        if not _MOMENT.search(name):
            return f"{int(value) / 1000:.15g} s"
        return datetime.fromtimestamp(int(value) // 1000).astimezone().isoformat(" ")
    if name in ("kind", "area", "phase", "seat", "refusal"):
        return _ENUM.sub("", str(value)).lower()
    return str(value)

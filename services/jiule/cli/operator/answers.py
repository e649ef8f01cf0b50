"""Shows an answer of the operator API to a person. Only --json leaves nothing out."""

import json
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Final

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jiule.rules.areas import AREAS

_HIDDEN: Final = re.compile(
    r"(room|seal|opening|commitmentParts|deal|balance)\.|commitment$|bet\.betId|epoch|version"
    r"|serverTime|phaseEnds|banker(Rounds|Leaving|\.playerId)|queue|departures|winners|totals|tier|points"
)
_PLAY_COLUMNS: Final = (
    *("date", "roomId", "who", "active", "new", "nextDayRetention", "sevenDayRetention"),
    *("rounds", "staked", "net", "houseNet"),
)
_ENUM: Final = re.compile(r"^(PLAYER_KIND|AREA_RESULT|AREA|PHASE|SEAT|REFUSAL)_(UNSPECIFIED)?")


def show(answer: dict[str, Any]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 1000)
    if answer.get("approval", {}).get("state") == "waiting":
        print("No coins have moved yet: another operator must approve this.")
    rest = {key: value for key, value in answer.items() if key not in (*_IN_BLOCKS, "warningCodes")}
    for key, lines_of in _IN_BLOCKS.items():
        blocks = answer.get(key, [])
        for block in blocks if isinstance(blocks, list) else [blocks]:
            console.print(Text("\n".join(lines_of(block)) + "\n"), soft_wrap=True)
    for key, value in _flat(rest).items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            rows = [_flat(row) for row in value]
            names = [
                n for n in dict.fromkeys(n for row in rows for n in row) if not _HIDDEN.match(n)
            ]
            if key == "play":
                names = list(_PLAY_COLUMNS)
                rows = [{**row, "roomId": row["roomId"] or "(all)"} for row in rows]
            table = Table(title=key, title_justify="left", box=None)
            for name in names:
                table.add_column(_heading(name), overflow="fold")
            for row in rows:
                table.add_row(*(Text(_words(name, row.get(name, ""))) for name in names))
            console.print(table)
        else:
            console.print(Text(f"{key.removesuffix('Ms')}: {_words(key, value)}"), soft_wrap=True)
    if not answer:
        print("done")


def _room_lines(room: dict[str, Any]) -> Iterator[str]:
    marks = [f"version {room['version']}", *(one for one in ("closed", "paused") if room[one])]
    yield f"{room['id']} ({room['name']}): {', '.join(marks)}"
    if not room["inFile"]:
        yield "  It is not in the settings file."
    if problem := room.get("problem"):
        yield f"  Its overrides are NOT in force: {problem}"
    if room["notice"]:
        yield f"  notice: {room['notice']}"
    for key, value in sorted(room["settings"].items()):
        line = f"  {key}: {json.dumps(value, ensure_ascii=False)}"
        if key in room["overrides"] and not problem:
            line += f"  (overrides {json.dumps(room['replaced'][key], ensure_ascii=False)})"
        yield line


def _finding_lines(finding: dict[str, Any]) -> Iterator[str]:
    yield f"Week of {finding['week']}: {finding['summary']}"
    for one in finding["evidence"]:
        player, other = (f"{p['name']} {p['playerId']}" for p in (one["player"], one["other"]))
        yield (
            f"  {player} with {other}: {one['rounds']} rounds, {one['share']:.0%} of their play, "
            f"staked {int(one['staked']):,}, result {int(one['net']):+,}, "
            f"last at {one['tableId']}/{one['round']}"
        )


_IN_BLOCKS: Final = {"room": _room_lines, "rooms": _room_lines, "findings": _finding_lines}


def _heading(name: str) -> str:
    return (name if name.startswith("banker.") else name.rpartition(".")[2]).removesuffix("Ms")


def _flat(value: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {prefix[:-1]: value}
    return {k: v for key, one in value.items() for k, v in _flat(one, f"{prefix}{key}.").items()}


def _words(key: str, value: Any) -> str:
    name = key.rpartition(".")[2]
    if name in ("totals", "stakes", "results") and len(value) == len(AREAS):
        by_area = zip(AREAS, value, strict=True)
        return ", ".join(f"{area.key} {_words('kind', one)}" for area, one in by_area if one != "0")
    if isinstance(value, list):
        return " ".join(map(str, value))
    if name.endswith("Ms") and int(value or 0):
        return datetime.fromtimestamp(int(value) // 1000).astimezone().isoformat(" ")
    if name in ("kind", "area", "phase", "seat", "refusal"):
        return _ENUM.sub("", str(value)).lower()
    return str(value)

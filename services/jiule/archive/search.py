"""Finds a player's or a round's rows in the archive's files, for a dispute about an old round."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Final, TypeAlias

from jiule.rules.areas import AREAS

Found: TypeAlias = dict[str, Any]
"""A round's own row, with its `bets`, `stakes` and `entries`."""

_PARTS: Final = {"bet": "bets", "late_bet": "bets", "stake": "stakes", "entry": "entries"}
ROW_KINDS: Final = frozenset({"round", "transfer", *_PARTS})


def is_row(value: object) -> bool:
    """A line of a `rounds` file, as opposed to a proof."""
    return isinstance(value, dict) and len(value) == 1 and value.keys() <= ROW_KINDS


@dataclass(frozen=True, slots=True)
class Query:
    """None matches anything."""

    player_id: str | None
    table_id: str | None
    round: int | None

    def wants_round(self, row: dict[str, Any]) -> bool:
        return self.table_id in (None, row["table_id"]) and self.round in (None, row["round"])


def rounds_in(lines: Iterable[tuple[int, Any]], query: Query) -> Iterator[Found]:
    """Of one file's numbered lines. Raises ValueError for one that the archive did not write."""
    rounds: dict[int, Found] = {}
    transfers: dict[int, int] = {}
    parts: list[tuple[str, dict[str, Any]]] = []
    number = 0
    try:
        for number, line in lines:  # noqa: B007
            if not is_row(line):
                raise TypeError
            ((kind, row),) = line.items()
            if kind == "round":
                if type(row["round"]) is not int:
                    raise TypeError
                if query.wants_round(row):
                    rounds[row["id"]] = _round_of(row)
            elif kind == "transfer":
                transfers[row["id"]] = row["round_id"]
            elif query.player_id in (None, row["account_id" if kind == "entry" else "player_id"]):
                parts.append((kind, row))
        if not number:
            raise ValueError("it is empty")
        for kind, row in parts:
            round_id = transfers[row["transfer_id"]] if kind == "entry" else row["round_id"]
            if round_id in rounds:
                rounds[round_id][_PARTS[kind]].append(_part_of(kind, row))
    except (KeyError, TypeError, IndexError, AttributeError):
        raise ValueError(f"a line up to {number} is not a row that jiule archive wrote") from None
    for found in rounds.values():
        if query.player_id is None or any(found[part] for part in _PARTS.values()):
            yield found


def _round_of(row: dict[str, Any]) -> Found:
    names = "table_id", "round", "state", "closes_at_ms", "banker_id", "banker_net", "forfeited"
    words = {1: "win", 0: "push", -1: "lose"}
    results = {area.key: words[one] for area, one in zip(AREAS, row["results"] or (), strict=False)}
    own = {name: row[name] for name in names}
    return {**own, "results": results, "bets": [], "stakes": [], "entries": []}


def _part_of(kind: str, row: dict[str, Any]) -> dict[str, Any]:
    if kind == "entry":
        return {"account_id": row["account_id"], "amount": row["amount"]}
    if kind == "stake":
        staked = {area.key: row[area.key] for area in AREAS if row[area.key]}
        ran = {"ran_away": row["ran_away"], "ran_away_at_ms": row.get("ran_away_at_ms")}
        return {"player_id": row["player_id"], "staked": staked, **ran}
    return {
        "player_id": row["player_id"],
        "bet_id": row["bet_id"].removeprefix("\\x"),
        "area": AREAS[row["area"] - 1].key,
        "amount": row["amount"],
        # In the files of release 0.2.0, `refusal` may hold a stand-in for `later_refusal`.
        "verdict": (row.get("later_refusal") or row["refusal"] or "accepted").lower(),
        "judged_at_ms": row.get("judged_at_ms"),
        "limit": row.get("limit_coins"),
        "counted": row.get("counted"),
    }

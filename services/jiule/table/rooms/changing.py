"""Decides what each of an operator's wishes does to a room's changes, or why it is refused."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Final

from jiule.runtime.errors import Conflict, NotFound, Stale
from jiule.table.orders import Window
from jiule.table.rooms.catalog import Catalog, Changes, Entry, checked_room, overridden

_MOST_WINDOWS: Final = 100


def entry_of(catalog: Catalog, room_id: str) -> Entry:
    if room_id not in catalog.rooms:
        raise NotFound("there is no such room")
    return catalog.rooms[room_id]


def with_settings(entry: Entry | None, room_id: str, values: Mapping[str, Any]) -> Changes:
    if values.get("id", room_id) != room_id:
        raise Conflict("id: a room's id cannot be changed", reason="invalid")
    before = entry.changes if entry else Changes()
    overrides = {**before.overrides, **{key: one for key, one in values.items() if key != "id"}}
    overridden(entry.base if entry else checked_room({"id": room_id}), overrides)
    opened = not (entry and entry.in_file)
    return _versioned(before, overrides=overrides, opened=opened, closed=False)


def with_reset(entry: Entry, keys: Sequence[str]) -> Changes:
    before = entry.changes
    if not keys:
        return _versioned(before, overrides={}, opened=False, closed=False)
    # This also refuses a key that no room has.
    overridden(entry.base, {key: getattr(entry.base, key, 0) for key in keys})
    overrides = {key: value for key, value in before.overrides.items() if key not in keys}
    overridden(entry.base, overrides)
    return _versioned(before, overrides=overrides)


def with_closing(entry: Entry) -> Changes:
    return _versioned(entry.changes, closed=True) if entry.is_open else entry.changes


def twin_of(wanted: Window, windows: Sequence[Window], now_ms: int) -> Window | None:
    """The same window, if it is already scheduled."""
    if wanted.ends_at_ms <= max(now_ms, wanted.starts_at_ms):
        raise Conflict("that maintenance would be over already", reason="invalid")
    for one in windows:
        if one == replace(wanted, id=one.id):
            return one
        overlaps = one.starts_at_ms < wanted.ends_at_ms and wanted.starts_at_ms < one.ends_at_ms
        if overlaps and one.room_id == wanted.room_id:
            raise Conflict(f"it overlaps maintenance {one.id}: cancel that, or begin as it ends")
    if len(windows) >= _MOST_WINDOWS:
        raise Conflict(f"at most {_MOST_WINDOWS} maintenance windows can be scheduled")
    return None


def check_expected(
    what: str, paused: bool, notice: str, expected_paused: bool | None, expected_notice: str | None
) -> None:
    if expected_paused not in (None, paused):
        raise Stale(f"{what} {'is' if paused else 'is not'} paused")
    if expected_notice not in (None, notice):
        raise Stale(f"{what} has {'another' if notice else 'no'} notice")


def _versioned(before: Changes, **fields: Any) -> Changes:
    after = replace(before, **fields)
    return before if after == before else replace(after, version=before.version + 1)

"""Lays operators' changes over the settings file, and says what each table should do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from pydantic import ValidationError

from jiule.rules.room import NOBODY_COULD_BANK
from jiule.runtime.codes import Code
from jiule.runtime.eras import in_era
from jiule.runtime.errors import Conflict
from jiule.runtime.settings.mistakes import describe
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table.orders import Orders, Window

EVERYTHING: Final = ""
"""In place of a room's id."""

_MOST_STAGGER_MS: Final = 100


@dataclass(frozen=True, slots=True)
class Changes:
    """What operators have changed of one room."""

    overrides: Mapping[str, Any] = field(default_factory=dict)
    opened: bool = False
    """An operator opened it while it was not in the file."""
    closed: bool = False
    paused: bool = False
    notice: str = ""
    version: int = 0


@dataclass(frozen=True, slots=True)
class Entry:
    settings: RoomSettings
    base: RoomSettings
    """The file's settings, or the defaults."""
    in_file: bool
    changes: Changes
    problem: str | None
    """Why the overrides are not in force."""

    @property
    def is_open(self) -> bool:
        return not self.changes.closed and (self.in_file or self.changes.opened)


def overridden(base: RoomSettings, overrides: Mapping[str, Any]) -> RoomSettings:
    """Raises Conflict, naming the keys, if the room could not be played."""
    return checked_room({**base.model_dump(), **overrides})


def checked_room(values: Mapping[str, Any]) -> RoomSettings:
    try:
        room: RoomSettings = RoomSettings.model_validate(values)
    except ValidationError as error:
        mistakes = (describe(one, RoomSettings, "JSON") for one in error.errors()[:10])
        raise Conflict("; ".join(mistakes), reason=Code.INVALID, **_blame(error)) from None
    return room


def _blame(error: ValidationError) -> dict[str, Any]:
    """The first key that is wrong. A contradiction's words begin with the one that is at fault."""
    first = error.errors()[0]
    if first["loc"]:
        return {"code": Code.BAD_SETTING, "key": f"{first['loc'][0]!s:.50}"}
    if NOBODY_COULD_BANK in first["msg"]:
        return {"code": Code.NOBODY_COULD_BANK}
    named = (word for word in first["msg"].split() if word in RoomSettings.model_fields)
    return {"code": Code.SETTINGS_CONTRADICT, "key": next(named, "")}


class Catalog:
    def __init__(
        self,
        settings: Settings,
        era: int,
        changes: Mapping[str, Changes] | None = None,
        windows: Sequence[Window] = (),
        revision: int = -1,
    ) -> None:
        changes = changes or {}
        self.era = era
        self.revision = revision
        """Of the changes. It is -1 until the database has been read."""
        self.everything = changes.get(EVERYTHING, Changes())
        self.windows = windows
        in_file = {room.id: room for room in settings.rooms}
        self.rooms = {
            room_id: _entry(room_id, in_file.get(room_id), changes.get(room_id, Changes()))
            for room_id in [*in_file, *sorted(changes.keys() - {EVERYTHING, *in_file})]
        }
        self.tables: dict[str, Orders] = {}
        """Of the open rooms."""
        for entry in self.rooms.values():
            if entry.is_open:
                self._add_tables(entry, settings.brand.chips)

    def table_ids(self, entry: Entry) -> list[str]:
        return [in_era(table_id, self.era) for table_id in entry.settings.table_ids()]

    def _add_tables(self, entry: Entry, brand_chips: Sequence[int]) -> None:
        room, table_ids = entry.settings.to_room(brand_chips), self.table_ids(entry)
        apart_ms = min(_MOST_STAGGER_MS, room.round_ms // len(table_ids))
        paused = self.everything.paused or entry.changes.paused
        notices = self.everything.notice, entry.changes.notice
        windows = tuple(one for one in self.windows if one.room_id in (EVERYTHING, room.id))
        for place, table_id in enumerate(table_ids):
            self.tables[table_id] = Orders(room, place * apart_ms, paused, notices, windows)


def _entry(room_id: str, in_file: RoomSettings | None, changes: Changes) -> Entry:
    base = in_file or RoomSettings(id=room_id)
    try:
        settings, problem = overridden(base, changes.overrides), None
    except Conflict as error:
        settings, problem = base, str(error)
    return Entry(settings, base, in_file is not None, changes, problem)

"""What a change to a room does that the operator may not expect."""

from collections.abc import Iterator
from typing import Final

from jiule.rules.room import usable_chips
from jiule.table.rooms.catalog import Catalog

_MOST_NAMED: Final = 10


def surprises(before: Catalog, after: Catalog, room_id: str) -> Iterator[tuple[str, str]]:
    """Each has a code, and its words."""
    entry, was = after.rooms[room_id], before.rooms.get(room_id)
    room, was_open = entry.settings.to_room(), bool(was and was.is_open)
    if was_open and not entry.is_open:
        yield "room_closed", "the room is not in the file, so it closes"
    elif entry.is_open and not was:
        yield "room_opened", "this opens a new room"
    elif entry.is_open and not was_open:
        yield "room_reopened", "the room was closed, and this opens it again"
    elif gone := sorted(before.tables.keys() - after.tables.keys()):
        words = "these tables close after their round, with any pause or notice of their own"
        yield "tables_close", f"{words}: {some_of(gone)}"
    if entry.is_open and (entry.changes.paused or after.everything.paused):
        yield "room_paused", "the room is paused"
    if hidden := sorted(set(room.chips) - set(usable_chips(room))):
        yield "chips_hidden", f"the chips {hidden} are outside the room's limits, and are not shown"
    if was and was.settings.house_coins != entry.settings.house_coins:
        words = "house_coins is only for new tables: credit house:<table> to add coins"
        yield "house_coins_for_new_tables", words


def some_of(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")

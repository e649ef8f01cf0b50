"""The catalog's protobuf form."""

from dataclasses import asdict

from asyncpg import Record

from jiule.runtime.clock import now_ms
from jiule.table.rooms.catalog import Catalog, Entry
from jiule.v1 import game_pb2
from jiule.v1 import rooms_pb2 as pb


def catalog_to_wire(catalog: Catalog) -> pb.Catalog:
    """A room that is not in the file, and has nothing left of its own, is left out."""
    entries = catalog.rooms.values()
    listed = (one for one in entries if one.in_file or one.changes.opened or one.changes.overrides)
    ahead = (one for one in catalog.windows if one.ends_at_ms > now_ms())
    return pb.Catalog(
        rooms=[entry_to_wire(catalog, entry) for entry in listed],
        paused=catalog.everything.paused,
        notice=catalog.everything.notice,
        maintenance=[game_pb2.Maintenance(**asdict(one)) for one in ahead],
    )


def entry_to_wire(catalog: Catalog, entry: Entry) -> pb.CatalogRoom:
    changes, base = entry.changes, entry.base.model_dump()
    room = pb.CatalogRoom(
        id=entry.settings.id,
        name=entry.settings.to_room().name,
        table_ids=catalog.table_ids(entry),
        in_file=entry.in_file,
        closed=not entry.is_open,
        paused=changes.paused,
        notice=changes.notice,
        version=changes.version,
        problem=entry.problem,
    )
    for struct, values in (
        (room.settings, entry.settings.model_dump(exclude={"id"})),
        (room.overrides, changes.overrides),
        (room.replaced, {key: base.get(key) for key in changes.overrides}),
    ):
        struct.SetInParent()
        struct.update(values)
    return room


def known_table_to_wire(catalog: Catalog, row: Record) -> pb.KnownTable:
    table = pb.KnownTable(**{key: value for key, value in row.items() if key != "retired"})
    if row["retired"]:
        table.state = "retired"
    elif table.table_id in catalog.tables:
        table.state = "open"
    else:
        room = catalog.rooms.get(table.room_id)
        table.state = "replaced" if room and room.is_open else "closed"
    return table

"""Ids as the server makes them, for the tests of what reads them. Run, it prints them as JSON."""

import json

from jiule.rules.accounts import FORFEITS
from jiule.runtime.eras import in_era
from jiule.runtime.settings.rooms import RoomSettings

TABLES = [
    {"id": in_era(table_id, era), "room": room_id, "number": tables and str(number)}
    for room_id in ("hall-1", "7", "r2")
    for tables in (None, 11)
    for number, table_id in enumerate(RoomSettings(id=room_id, tables=tables).table_ids(), 1)
    for era in (0, 1, 1_800_000_000)
]

if __name__ == "__main__":
    print(json.dumps({"tables": TABLES, "forfeits": FORFEITS}))

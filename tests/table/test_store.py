import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table import store
from jiule.table.driver import LeaseLost
from jiule.table.round import Step, new_table

# What release 0.1.0 had stored when it was killed, with a table at each step.
RELEASED = Path(__file__).with_name("released_states.jsonl").read_text().splitlines()
ROOM = RoomSettings(id="t").to_room()


async def test_the_epoch_fences_an_old_owner_and_the_version_a_late_save(new_site):
    site, table = await new_site(audited=False), new_table("t", ROOM)
    with closing(Database(site.environment["JIULE_TABLE_DATABASE_URL"])) as database:
        await migrate(database, "table")
        async with database.transaction() as connection:
            await store.add_tables(connection, ["t"])
            (old,) = await store.assign(connection, {"t": (0, "old")})
            (new,) = await store.assign(connection, {"t": (old["epoch"], "new")})
            assert await store.assign(connection, {"t": (old["epoch"], "old")}) == []
            await store.save(connection, replace(table, notice="new"), new["epoch"], 2)
            for epoch, version in ((old["epoch"], 9), (new["epoch"], 1)):
                with pytest.raises(LeaseLost):
                    await store.save(connection, table, epoch, version)
            assert await store.load(connection, "t") == replace(table, notice="new")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.parametrize("text", RELEASED, ids=lambda text: json.loads(text)["id"])
def test_a_state_of_the_release_is_read_whole_and_written_under_the_same_keys(text):
    table = store.table_from_json(text)
    assert holds(json.loads(store.table_to_json(table)), json.loads(text))
    assert (table.round.room.bettor_minimum, table.round.room.chips) == (0, ())


def test_the_released_states_show_every_step_and_a_seating():
    tables = [store.table_from_json(text) for text in RELEASED]
    assert {table.round.step for table in tables} == set(Step)
    assert any(table.bank.seating for table in tables)

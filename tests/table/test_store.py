import json
from contextlib import closing
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table import store
from jiule.table.driver import LeaseLost
from jiule.table.ownership import store as owners
from jiule.table.round import Step, new_table

# What release 0.1.0 had stored when it was killed, with a table at each step.
RELEASED = Path(__file__).with_name("released_states.jsonl").read_text().splitlines()
ROOM = RoomSettings(id="t").to_room()
MIGRATIONS = files("jiule.table") / "migrations"
TRICKY = '\0 "step":"settle","decided":true'


async def test_the_epoch_fences_an_old_owner_and_the_version_a_late_save(new_site):
    site, table = await new_site(audited=False), new_table("t", ROOM)
    with closing(Database(site.environment["JIULE_TABLE_DATABASE_URL"])) as database:
        await migrate(database, "table")
        async with database.transaction() as connection:
            await owners.add_tables(connection, ["t"])
            (old,) = await owners.assign(connection, {"t": (0, "old")})
            (new,) = await owners.assign(connection, {"t": (old["epoch"], "new")})
            assert await owners.assign(connection, {"t": (old["epoch"], "old")}) == []
            await store.save(connection, replace(table, notice="new"), new["epoch"], 2)
            for epoch, version in ((old["epoch"], 9), (new["epoch"], 1)):
                with pytest.raises(LeaseLost):
                    await store.save(connection, table, epoch, version)
            assert await store.load(connection, "t") == replace(table, notice="new")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.fixture(scope="module")
async def migrated(module_site):
    """By id, the released states, and those of 0.2.0 on each side of a decision."""
    (settling,) = (text for text in RELEASED if json.loads(text)["id"] == "settle")
    flagged = [
        settling.replace('"id":"settle"', f'"id":"{flag}"', 1)
        .replace(',"banker_net"', f',"decided":{flag},"banker_net"', 1)
        .replace('"notice":""', f'"notice":{json.dumps(TRICKY)}')
        for flag in ("false", "true")
    ]
    site = await module_site(audited=False, migrated=False)
    scripts = [one.read_text() for one in sorted(MIGRATIONS.glob("*.sql"))]
    await site.sql(";".join(scripts[:4]))
    for text in (*RELEASED, *flagged):
        query = "INSERT INTO jiule_table.tables (id, state) VALUES ($1, $2)"
        await site.sql(query, json.loads(text)["id"], text)
    await site.sql(";".join(scripts[4:]))
    rows = await site.sql("SELECT id, state FROM jiule_table.tables")
    return {table_id: store.table_from_json(state) for table_id, state in rows}


@pytest.mark.parametrize("text", RELEASED, ids=lambda text: json.loads(text)["id"])
async def test_a_state_of_the_release_is_read_whole(migrated, text):
    released = json.loads(text)
    table = migrated[released["id"]]
    released["round"]["step"] = released["round"]["step"].replace("settle", "decide")
    assert holds(json.loads(store.table_to_json(table)), released)
    assert (table.round.room.bettor_minimum, table.round.room.chips) == (0, ())


async def test_a_round_goes_on_to_settle_only_if_it_was_known_to_be_decided(migrated):
    steps = [migrated[table_id].round.step for table_id in ("settle", "false", "true")]
    assert steps == [Step.DECIDE, Step.DECIDE, Step.SETTLE]
    assert migrated["false"].notice == migrated["true"].notice == TRICKY


async def test_the_released_states_show_every_step_and_a_seating(migrated):
    assert {table.round.step for table in migrated.values()} == set(Step)
    assert any(table.bank.seating for table in migrated.values())

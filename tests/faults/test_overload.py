"""More work than PostgreSQL can do. Rounds may run late, but nothing else gives way."""

import asyncio
import re

from jiule.runtime.postgres.database import ALL_BUSY
from tests.harness.site import room
from tests.harness.staff import attempt, do
from tests.harness.waiting import until

SLOW_SAVES = """
CREATE FUNCTION jiule_table.dawdle() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NEW; END';
CREATE TRIGGER dawdle BEFORE UPDATE OF state ON jiule_table.tables
    FOR EACH ROW EXECUTE FUNCTION jiule_table.dawdle()
"""


def causes(logged, **wanted):
    return {one["cause"] for one in logged if wanted.items() <= one.items() and "cause" in one}


async def test_an_operator_can_shed_the_tables_that_the_database_cannot_keep_up_with(
    new_site, logged
):
    site = await (await new_site(database={"pool_size": 4})).launch()
    await site.sql(SLOW_SAVES)
    await do(site, "rooms/many", settings={"tables": 100, **room("many", 0.1, 0.2, 0.1)})
    await until(lambda: causes(logged, dependency="round step"), 60)

    for number in range(10, 101, 10):
        await do(site, f"tables/many.{number}/pause")
    await do(site, "rooms/many/close")

    assert "Unavailable: " + ALL_BUSY in causes(logged, waits_for="PostgreSQL")
    await site.sql("DROP TRIGGER dawdle ON jiule_table.tables")
    playing = "SELECT id FROM jiule_table.tables WHERE NOT resting"

    async def only_the_first_table_plays():
        return [row["id"] for row in await site.sql(playing)] == ["t"]

    await until(only_the_first_table_plays, 60)


async def test_a_flood_of_changes_does_not_cost_a_replica_its_lease(new_site, logged):
    site = await (await new_site(rooms=[room(tables=60)], database={"pool_size": 2})).launch()
    await do(site, "tables/t.60/notice", text="started")
    await site.sql(SLOW_SAVES)
    notices = (attempt(site, f"tables/t.{number}/notice", text="维护") for number in range(1, 61))
    statuses = {status for status, _ in await asyncio.gather(*notices)}
    await site.sql("DROP TRIGGER dawdle ON jiule_table.tables")
    assert statuses - {503} == {200}
    assert "Unavailable: " + ALL_BUSY not in causes(logged, dependency="postgresql")


async def test_the_log_says_why_a_request_got_no_answer_but_not_for_every_one(new_site, logged):
    site = await (await new_site()).launch()
    await site.table.stop()
    for _ in range(30):
        assert (await attempt(site, "rooms/t/pause"))[0] == 503
    lines = [one for one in logged if one["event"] == "request unanswered"]
    assert {one["route"] for one in lines} == {"/v1/rooms/{roomId}/pause"}
    assert all(re.match("UNAVAILABLE|no replica answers", one["cause"]) for one in lines)
    assert len(lines) < 30

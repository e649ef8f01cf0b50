from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.settings.model import RoomSettings
from jiule.table import bank, store
from jiule.table import round as rounds
from jiule.table.driver import LeaseLost
from jiule.table.public import seconds_between_totals
from jiule.table.round import Step, Surroundings, new_table, next_move
from jiule.table.spread import spread

ROOM = RoomSettings(id="t").to_room()


def revealing(ends_at_ms=35_000):
    table = new_table("t", ROOM)
    round = replace(table.round, number=1, step=Step.REVEAL, closes_at_ms=20_000)
    return replace(table, round=replace(round, ends_at_ms=ends_at_ms))


@pytest.mark.parametrize(
    ("now_ms", "opens_at_ms"), [(35_000, 40_000), (36_900, 40_000), (900_000, 905_000)]
)
def test_deadlines_follow_the_last_one_unless_there_was_an_outage(now_ms, opens_at_ms):
    round = next_move(revealing(), Surroundings(now_ms, ROOM)).round
    assert (round.number, round.opens_at_ms) == (2, opens_at_ms)
    assert (round.closes_at_ms, round.ends_at_ms) == (opens_at_ms + 15_000, opens_at_ms + 30_000)


@pytest.mark.parametrize(("now_ms", "ends_at_ms"), [(25_000, 35_000), (90_000, 105_000)])
def test_a_reveal_that_was_held_up_gets_its_whole_time(now_ms, ends_at_ms):
    assert rounds.settled(revealing(), 0, (), now_ms).round.ends_at_ms == ends_at_ms


def test_an_applicant_who_withdraws_while_being_seated_does_not_bank():
    asked = bank.ask_for_seating(bank.Bank(queue=("a", "b")))
    seated = bank.seated(bank.withdraw(asked, "a"), "a")
    assert bank.ask_for_seating(seated).seating.candidate_ids == ("b",)


@given(
    st.lists(st.sampled_from(["a", "b", "gone", None]), max_size=30),
    st.sets(st.sampled_from("abc"), min_size=1),
)
def test_tables_spread_evenly_and_then_stay_put(owners, replicas):
    owners = {f"t{number}": owner for number, owner in enumerate(owners)}
    replicas = dict.fromkeys(replicas, owners)
    plan = spread(owners, replicas)
    loads = [Counter(plan.values())[replica] for replica in replicas]
    assert (sum(loads), max(loads) - min(loads) <= 1) == (len(owners), True)
    assert spread(plan, replicas) == plan


def test_a_table_goes_only_to_a_replica_whose_settings_have_it():
    assert (
        spread({"new": "old", "x": "next"}, {"old": {"x"}, "next": {"new", "x"}})["new"] == "next"
    )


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


@pytest.mark.parametrize(
    ("players", "bets_per_second", "seconds"),
    [(0, 0, 0.25), (100, 5000, 0.25), (5000, 0, 1), (5000, 5000, 2), (50_000, 0, 5)],
)
def test_totals_slow_down_as_a_table_grows_and_gets_busy(players, bets_per_second, seconds):
    assert seconds_between_totals(players, bets_per_second) == seconds

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from jiule.table.ownership.spread import spread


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

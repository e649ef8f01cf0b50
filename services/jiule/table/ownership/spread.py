"""Which replica should own which table. Every replica works out the same answer."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple


class Lease(NamedTuple):
    owner_id: str | None
    epoch: int
    resting: bool
    """The table has no round to finish."""


class Replica(NamedTuple):
    address: str
    table_ids: Collection[str]
    """Those in its settings."""
    draining: bool


def plan_for(leases: Mapping[str, Lease], replicas: Mapping[str, Replica]) -> dict[str, str]:
    """The owner of each table that is in somebody's settings, or that has a round to finish."""
    able = {name: set(one.table_ids) for name, one in replicas.items() if not one.draining}
    served = set[str]().union(*able.values())
    owners = {
        table_id: lease.owner_id
        for table_id, lease in leases.items()
        if table_id in served or not lease.resting
    }
    return spread(owners, able)


def moves_for(
    replica_id: str,
    running: Collection[str],
    plan: Mapping[str, str],
    leases: Mapping[str, Lease],
    live_ids: Collection[str],
) -> dict[str, tuple[int, str | None]]:
    """Each table that a replica should take or give, with its epoch and its next owner.

    A table is never taken from a live replica. Its owner gives it away.
    """
    moves = {}
    for table_id, lease in leases.items():
        ours, planned = lease.owner_id == replica_id, plan.get(table_id)
        free = ours or lease.owner_id not in live_ids
        take = planned == replica_id and free and table_id not in running
        if take or (ours and planned != replica_id):
            moves[table_id] = lease.epoch, planned
    return moves


def spread(
    owners: Mapping[str, str | None], replicas: Mapping[str, Collection[str]]
) -> dict[str, str]:
    """Evens out the load with few moves.

    `owners` has each table's present owner, and `replicas` the tables in each one's settings.
    A table that is in nobody's settings still has a round to finish, so anybody may take it.
    """
    able = {
        table: sorted([one for one, served in replicas.items() if table in served] or replicas)
        for table in sorted(owners)
        if replicas
    }
    plan = {table: owner for table in able if (owner := owners[table]) and owner in able[table]}
    load = Counter(plan.values())
    for table in sorted(able, key=plan.__contains__):
        idlest = min(able[table], key=load.__getitem__)
        if table in plan:
            if load[plan[table]] - load[idlest] <= 1:
                continue
            load[plan[table]] -= 1
        plan[table] = idlest
        load[idlest] += 1
    return plan

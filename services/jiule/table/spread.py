"""Which replica should own which table. Every replica works out the same answer."""

from collections import Counter
from collections.abc import Collection, Mapping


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

"""How far the office has counted the running totals, and by which days."""

from datetime import tzinfo
from typing import NamedTuple

from jiule.rules.days import day_of, zone_named
from jiule.runtime.postgres.database import Connection, fetch_one


class Progress(NamedTuple):
    zone: tzinfo
    other_zone_until: int | None
    """The last day that was counted in another zone."""
    counted_until_ms: int
    feed_position: int

    def earliest_day(self, now_ms: int) -> int:
        """After a change to a zone that is a date behind, the day that had begun goes on."""
        until = self.other_zone_until or 0
        return until if day_of(now_ms, self.zone) < until else 0

    def day_of(self, at_ms: int, now_ms: int) -> int:
        day = day_of(at_ms, self.zone)
        return day if day < day_of(now_ms, self.zone) else max(day, self.earliest_day(now_ms))


async def progress(connection: Connection) -> Progress:
    name, *rest = await fetch_one(
        connection,
        """SELECT time_zone, other_zone_until, counted_until_ms, feed_position
           FROM jiule_wallet.tally""",
    )
    return Progress(zone_named(name), *rest)

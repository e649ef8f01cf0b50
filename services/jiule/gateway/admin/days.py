"""A range of dates in a time zone, as the totals and the exports take it."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Final
from zoneinfo import available_timezones

from jiule.runtime.postgres.paging import NEWEST

_DAY: Final = timedelta(days=1)


@cache
def zone_names() -> dict[str, str]:
    """By their lower case."""
    return {name.lower(): name for name in available_timezones() - {"localtime", "Factory"}}


@dataclass(frozen=True, slots=True)
class Days:
    """Both ends are included. None leaves that end open."""

    zone: tzinfo
    first: date | None
    last: date | None

    @property
    def from_ms(self) -> int:
        return max(0, self._start_ms(self.first)) if self.first else 0

    @property
    def to_ms(self) -> int:
        return self._start_ms(self.last + _DAY) if self.last else NEWEST

    def bounds_ms(self) -> list[int]:
        """When each day begins, and when the last ends. A day may have 23 hours, or 25."""
        assert self.first
        assert self.last
        count = (self.last - self.first).days + 2
        return [self._start_ms(self.first + number * _DAY) for number in range(count)]

    def local(self, at_ms: int) -> datetime:
        return datetime.fromtimestamp(at_ms // 1000, self.zone)

    def label(self) -> str:
        """For a file's name."""
        last = self.last or max(datetime.now(self.zone).date(), self.first or date.min)
        zone = str(self.zone).replace("/", "-").replace(":", "")
        return f"{self.first or 'start'}_to_{last}_{zone}"

    def _start_ms(self, day: date) -> int:
        return int(datetime.combine(day, time(), self.zone).timestamp()) * 1000

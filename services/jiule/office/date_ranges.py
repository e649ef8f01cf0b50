"""A range of dates in a time zone, as the totals and the exports take it."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from jiule.rules.days import number_of, start_ms
from jiule.runtime.postgres.paging import NEWEST


@dataclass(frozen=True, slots=True)
class Days:
    """Both ends are included. None leaves that end open."""

    zone: tzinfo
    first: date | None
    last: date | None

    @property
    def from_ms(self) -> int:
        return max(0, start_ms(number_of(self.first), self.zone)) if self.first else 0

    @property
    def to_ms(self) -> int:
        return start_ms(number_of(self.last) + 1, self.zone) if self.last else NEWEST

    def bounds_ms(self) -> list[int]:
        """When each day begins, and when the last ends. A day may have 23 hours, or 25."""
        assert self.first
        assert self.last
        days = range(number_of(self.first), number_of(self.last) + 2)
        return [start_ms(day, self.zone) for day in days]

    def local(self, at_ms: int) -> datetime:
        return datetime.fromtimestamp(at_ms // 1000, self.zone)

    def label(self) -> str:
        """For a file's name."""
        last = self.last or max(datetime.now(self.zone).date(), self.first or date.min)
        zone = str(self.zone).replace("/", "-").replace(":", "")
        return f"{self.first or 'start'}_to_{last}_{zone}"

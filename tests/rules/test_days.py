from datetime import datetime

import pytest

from jiule.rules.days import day_around, day_of, week_of, zone_name, zone_named


def ms(text):
    return int(1000 * datetime.fromisoformat(text).timestamp())


@pytest.mark.parametrize(
    ("earlier", "later", "changes"),
    [
        ("2026-12-26T23:59:59+08:00", "2026-12-27T00:00:00+08:00", [1, 0]),
        ("2026-12-27T07:59:59+08:00", "2026-12-27T08:00:00+08:00", [0, 0]),
        ("2026-12-27T23:59:59+08:00", "2026-12-28T00:00:00+08:00", [1, 1]),
    ],
)
def test_days_begin_at_local_midnight_and_weeks_on_monday(earlier, later, changes):
    before, after = (day_of(ms(one), zone_named("Asia/Shanghai")) for one in (earlier, later))
    assert [after - before, week_of(after) - week_of(before)] == changes


@pytest.mark.parametrize(
    ("zone", "noon", "hours"),
    [
        ("America/New_York", "2026-03-08T12:00-04:00", 23),
        ("America/New_York", "2026-11-01T12:00-05:00", 25),
        # Its clocks skip midnight.
        ("America/Santiago", "2026-09-06T12:00-03:00", 23),
    ],
)
def test_a_day_follows_summer_time(zone, noon, hours):
    day = day_around(ms(noon), zone := zone_named(zone))
    assert len(day) == hours * 3_600_000
    edges = day.start - 1, day.start, day.stop - 1, day.stop
    assert [day_of(at, zone) - day_of(ms(noon), zone) for at in edges] == [-1, 0, 0, 1]


@pytest.mark.parametrize(
    ("typed", "name"),
    [("asia/shanghai", "Asia/Shanghai"), ("GMT+8", "UTC+08:00"), ("utc-03:30", "UTC-03:30")],
)
def test_a_zone_has_one_name_however_it_is_typed(typed, name):
    assert zone_name(typed) == zone_name(name) == name

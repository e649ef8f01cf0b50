import pytest

from jiule.table.public import seconds_between_totals


@pytest.mark.parametrize(
    ("players", "bets_per_second", "seconds"),
    [(0, 0, 0.25), (100, 5000, 0.25), (5000, 0, 1), (5000, 5000, 2), (50_000, 0, 5)],
)
def test_totals_slow_down_as_a_table_grows_and_gets_busy(players, bets_per_second, seconds):
    assert seconds_between_totals(players, bets_per_second) == seconds

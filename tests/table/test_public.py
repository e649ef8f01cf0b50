import pytest

from jiule.table.public import seconds_between_totals, seconds_until_totals
from jiule.v1.game_pb2 import TableState


@pytest.mark.parametrize(
    ("players", "bets_per_second", "seconds"),
    [(0, 0, 0.25), (100, 5000, 0.25), (5000, 0, 1), (5000, 5000, 2), (50_000, 0, 5)],
)
def test_totals_slow_down_as_a_table_grows_and_gets_busy(players, bets_per_second, seconds):
    assert seconds_between_totals(players, bets_per_second) == seconds


@pytest.mark.parametrize(
    ("last", "now", "due"),
    [(0, 1, 5), (0, 7, 7), (5, 6, 10), (6, 7, 20), (0, 11, 20), (15, 16, 20)],
)
def test_totals_keep_away_from_the_state_before_and_from_the_close(last, now, due):
    state = TableState(server_time_ms=1000 * last, closes_at_ms=15_000)
    assert now + seconds_until_totals(state, 5, 1000 * now) == due

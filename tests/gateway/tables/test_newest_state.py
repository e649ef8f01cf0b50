import pytest

from jiule.gateway.tables.newest_state import NewestState
from jiule.v1.game_pb2 import TableState


@pytest.mark.parametrize(
    ("later", "staked"), [({"epoch": 2}, 100), ({"paused": True}, 0), ({"retired": True}, 0)]
)
def test_totals_outlive_a_change_of_owner_but_not_their_round(later, staked):
    newest = NewestState()
    newest.take_from_feed(TableState(round=7, version=1, bet_count=1, totals=[100] + [0] * 5))
    newest.take_from_feed(TableState(round=7, version=2, totals=[0] * 6, **later))
    assert (sum(newest.state.totals), newest.state.bet_count) == (staked, staked // 100)

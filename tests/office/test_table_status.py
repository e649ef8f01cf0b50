import pytest

from jiule.office.table_status import status_of, takes_bets
from jiule.rules.areas import MAX_COINS
from jiule.v1 import game_pb2 as pb

HOUSE, ANN = {"banker": {"player_id": "house:t"}}, {"banker": {"player_id": "p_ann"}}
WAITING, BETTING = {"phase": pb.PHASE_WAITING}, {"phase": pb.PHASE_BETTING}


@pytest.mark.parametrize(
    ("fields", "house_coins", "status", "takes"),
    [
        (BETTING | HOUSE | {"frozen": 100}, 100, "playing", True),
        (BETTING | ANN | {"frozen": 99}, None, "no_cover", False),
        (BETTING, 10**9, "no_banker", False),
        (WAITING, None, "no_banker", False),
        (WAITING | HOUSE, None, "playing", True),
        (WAITING | HOUSE, 100, "playing", True),
        (WAITING | HOUSE, 99, "no_cover", False),
        (WAITING | HOUSE, 49, "no_banker", False),
        (WAITING | HOUSE, MAX_COINS, "no_banker", False),
        (WAITING | ANN, 0, "playing", True),
        (WAITING | ANN | {"banker_amount": 150, "banker_net": -60}, None, "no_cover", False),
        (WAITING | HOUSE | {"pause_pending": True}, 100, "pausing", True),
        (WAITING | {"pause_pending": True}, None, "pausing", False),
        (WAITING | HOUSE | {"delayed": True}, 100, "delayed", False),
        (WAITING | {"paused": True}, 100, "paused", False),
        (WAITING | {"retired": True}, 100, "retired", False),
    ],
)
def test_a_table_is_playing_only_if_it_can_take_a_bet(fields, house_coins, status, takes):
    state = pb.TableState(table_id="t", room={"minimum_bet": 100, "banker_minimum": 50}, **fields)
    assert (status_of(state, house_coins, 0), takes_bets(state, house_coins, 0)) == (status, takes)

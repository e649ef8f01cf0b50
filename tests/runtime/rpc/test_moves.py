from jiule.rules.bets import Bet, Exit
from jiule.runtime.rpc import moves
from jiule.v1.game_pb2 import Verdict


def test_bets_and_exits_keep_their_order():
    first, second = Bet("a", b"1", 1, 5), Bet("b", b"2", 6, 2**53)
    for sent in ([], [Exit("a", False)], [Exit("b", True), first, Exit("a", False), second]):
        received = moves.moves_from_wire(moves.moves_to_wire(sent))
        assert [(type(one), one) for one in received] == [(type(one), one) for one in sent]


def test_each_verdict_comes_back_in_its_place():
    sent = [Verdict(refusal=number) if number % 3 else (number, 1, 2) for number in range(40)]
    assert moves.verdicts_from_wire(moves.verdicts_to_wire(sent)) == sent

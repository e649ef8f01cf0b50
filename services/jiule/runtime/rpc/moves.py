"""A batch of moves on its way from a gateway to the wallet, and its verdicts on the way back."""

from collections.abc import Sequence
from itertools import starmap
from typing import TypeAlias

from jiule.rules.bets import Bet, Exit, Move
from jiule.v1 import game_pb2, wallet_pb2

Accepted: TypeAlias = tuple[int, int, int]
"""Stands for the verdict on an accepted bet: the balance's `available`, `held` and `version`."""

Judged: TypeAlias = Accepted | game_pb2.Verdict


def moves_to_wire(moves: Sequence[Move]) -> wallet_pb2.Moves:
    wire = wallet_pb2.Moves()
    bets = [move for move in moves if isinstance(move, Bet)]
    if bets:
        player_ids, bet_ids, areas, amounts = zip(*bets, strict=True)
        wire = wallet_pb2.Moves(
            player_ids=player_ids, bet_ids=bet_ids, areas=areas, amounts=amounts
        )
    if len(bets) < len(moves):
        for place, move in enumerate(moves):
            if isinstance(move, Exit):
                wire.exits.add(place=place, player_id=move.player_id, force=move.force)
    return wire


def moves_from_wire(wire: wallet_pb2.Moves) -> list[Move]:
    bets = zip(wire.player_ids[:], wire.bet_ids[:], wire.areas[:], wire.amounts[:], strict=True)
    moves: list[Move] = list(starmap(Bet, bets))
    for exit in wire.exits:
        moves.insert(exit.place, Exit(exit.player_id, exit.force))
    return moves


def verdicts_to_wire(verdicts: Sequence[Judged]) -> wallet_pb2.Verdicts:
    wire = wallet_pb2.Verdicts()
    accepted = [one for one in verdicts if isinstance(one, tuple)]
    if accepted:
        available, held, versions = zip(*accepted, strict=True)
        wire = wallet_pb2.Verdicts(available=available, held=held, versions=versions)
    if len(accepted) < len(verdicts):
        for place, one in enumerate(verdicts):
            if not isinstance(one, tuple):
                wire.others[place].CopyFrom(one)
    return wire


def verdicts_from_wire(wire: wallet_pb2.Verdicts) -> list[Judged]:
    verdicts: list[Judged] = list(
        zip(wire.available[:], wire.held[:], wire.versions[:], strict=True)
    )
    for place in sorted(wire.others):
        verdicts.insert(place, wire.others[place])
    return verdicts

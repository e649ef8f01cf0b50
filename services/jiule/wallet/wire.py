"""Converts the wallet's own words to and from their protobuf forms."""

from collections.abc import Sequence

from google.protobuf.internal.containers import RepeatedCompositeFieldContainer

from jiule.rules.bets import Bet, Exit, Move
from jiule.rules.refusals import Refusal
from jiule.rules.room import explain
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import game_pb2 as pb
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.stakes import LATER, Account, JudgedBatch


def balance_to_wire(account: Account) -> pb.Balance:
    return pb.Balance(available=account.available, held=account.held, version=account.version)


def fill_balance(wire: pb.Balance, account: Account) -> None:
    """For long lists, where nesting constructors would cost several times as much."""
    wire.available, wire.held, wire.version = account.available, account.held, account.version


def limits_to_wire(limits: Limits, now_ms: int) -> pb.OwnLimits:
    limits = limits.at(now_ms)
    return pb.OwnLimits(
        loss_limit=limits.loss_limit,
        next_from_ms=limits.next_from_ms,
        next_loss_limit=limits.next_loss_limit,
        net_today=limits.day_net,
        day_ends_at_ms=limits.day_ends_at_ms,
        break_until_ms=limits.break_until_ms if limits.break_until_ms > now_ms else None,
        reminder_minutes=limits.reminder_minutes,
    )


def move_from_wire(move: pb.Move) -> Move:
    if move.HasField("exit"):
        return Exit(move.player_id, move.exit.force)
    stake = move.stake
    return Bet(move.player_id, stake.bet_id, stake.area, stake.amount)


def fill_verdicts(
    verdicts: RepeatedCompositeFieldContainer[pb.Verdict], moves: Sequence[Move], batch: JudgedBatch
) -> None:
    for move, refusal in zip(moves, batch.answers, strict=True):
        verdict = verdicts.add()
        if refusal is None:
            verdict.outcome = pb.OUTCOME_ACCEPTED
        elif refusal is LATER:
            verdict.outcome = pb.OUTCOME_RETRY
            continue
        else:
            unknown = refusal is Refusal.ROUND_ARCHIVED
            verdict.outcome = pb.OUTCOME_UNKNOWN if unknown else pb.OUTCOME_REFUSED
            verdict.refusal = REFUSALS[refusal]
            if isinstance(move, Bet) and (move.player_id, move.bet_id) in batch.judged_before:
                verdict.refused_before = True
            if batch.round and (words := explain(refusal, batch.round.room)) != refusal.value:
                verdict.message = words
        if player := batch.participants.get(move.player_id):
            fill_balance(verdict.balance, player.account)

"""Converts the wallet's own words to and from their protobuf forms."""

from collections.abc import Sequence

from jiule.rules.bets import Bet, Move
from jiule.rules.refusals import Refusal
from jiule.rules.room import explain
from jiule.runtime.rpc.moves import Judged, verdicts_to_wire
from jiule.runtime.rpc.wire import verdict_to_wire
from jiule.v1 import game_pb2 as pb
from jiule.v1.wallet_pb2 import Verdicts
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.stakes import LATER, Account, Answer, JudgedBatch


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


def verdicts_of(moves: Sequence[Move], batch: JudgedBatch) -> Verdicts:
    verdicts: list[Judged] = []
    for move, answer in zip(moves, batch.answers, strict=True):
        if answer is None and isinstance(move, Bet):
            account = batch.participants[move.player_id].account
            verdicts.append((account.balance - account.held, account.held, account.version))
        else:
            verdicts.append(_verdict_on(move, answer, batch))
    return verdicts_to_wire(verdicts)


def _verdict_on(move: Move, answer: Answer, batch: JudgedBatch) -> pb.Verdict:
    if answer is LATER:
        return pb.Verdict(outcome=pb.OUTCOME_RETRY)
    verdict = verdict_to_wire(answer)
    if answer is Refusal.ROUND_ARCHIVED:
        verdict.outcome = pb.OUTCOME_UNKNOWN
    if answer and isinstance(move, Bet) and (move.player_id, move.bet_id) in batch.judged_before:
        verdict.refused_before = True
    if answer and batch.round and (words := explain(answer, batch.round.room)) != answer.value:
        verdict.message = words
    if player := batch.participants.get(move.player_id):
        fill_balance(verdict.balance, player.account)
    return verdict

"""The figures behind a refusal, with which support explains it. No verdict depends on them."""

from typing import NamedTuple

from jiule.rules.bets import Bet
from jiule.rules.refusals import Refusal
from jiule.rules.room import fixed_limit
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.stakes import BettingRound, Participant


class Grounds(NamedTuple):
    limit: int | None = None
    counted: int | None = None
    """What counted towards the limit before this bet."""
    until_ms: int | None = None
    own: bool = False
    """It tells of a limit that the player set."""


def grounds_for(
    refusal: Refusal, bet: Bet, round: BettingRound, bettor: Participant, own: Limits | None
) -> Grounds | None:
    """From how things stood when the bet was refused. None if the round's terms say it all."""
    account, limit = bettor.account, fixed_limit(refusal, round.room, round.frozen)
    match refusal:
        case Refusal.BELOW_BETTOR_MINIMUM:
            return Grounds(limit, account.balance)
        case Refusal.NOT_ENOUGH_COINS:
            return Grounds(account.balance, account.held)
        case Refusal.OVER_PLAYER_LIMIT:
            return Grounds(limit, sum(bettor.stakes))
        case Refusal.OVER_AREA_LIMIT:
            return Grounds(limit, round.totals[bet.area - 1])
        case Refusal.OVER_BANKER_COVER:
            return Grounds(limit, sum(round.totals))
        case Refusal.OVER_BALANCE_LIMIT:
            return Grounds(limit, account.balance + account.held)
        case Refusal.OVER_LOSS_LIMIT if own:
            return Grounds(own.loss_limit, account.held - own.day_net, own=True)
        case Refusal.ON_BREAK if own:
            return Grounds(until_ms=own.break_until_ms, own=True)
        case _:
            return None

"""Which bets are accepted, and what leaving means."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Final, NamedTuple, TypeAlias

from jiule.rules.areas import MAX_COINS, NO_STAKES
from jiule.rules.bets import Bet, Exit, Move, flaw_of
from jiule.rules.refusals import MAX_REFUSALS, Refusal
from jiule.rules.room import Room, limit_broken_by
from jiule.wallet.limits.own_limits import NO_LIMITS, Leeway

_FOR_WANT_OF_PAYMENT: Final = frozenset(
    {
        Refusal.NOT_ENOUGH_COINS,
        Refusal.BELOW_BETTOR_MINIMUM,
        Refusal.OVER_BALANCE_LIMIT,
        Refusal.OVER_LOSS_LIMIT,
    }
)


class RoundState(StrEnum):
    OPEN = "open"
    SHUT = "shut"
    DECIDED = "decided"
    """It has its results, and is being paid."""
    SETTLED = "settled"
    RETURNED = "returned"
    """The table was retired before the round was decided."""


@dataclass(slots=True)
class Account:
    balance: int = 0
    held: int = 0
    version: int = 0

    @property
    def available(self) -> int:
        return self.balance - self.held

    @property
    def headroom(self) -> int:
        """How much more may be held, given that every held coin can win another."""
        return MAX_COINS - self.balance - self.held

    def change(self, *, balance: int = 0, held: int = 0) -> None:
        self.balance += balance
        self.held += held
        self.version += 1


@dataclass(slots=True, kw_only=True)
class BettingRound:
    """A round as the wallet keeps it: its terms, and what has been staked so far."""

    room: Room
    closes_at_ms: int
    banker_id: str | None = None
    frozen: int = 0
    state: RoundState = RoundState.OPEN
    bet_count: int = 0
    totals: list[int] = field(default_factory=lambda: list(NO_STAKES))

    @property
    def finished(self) -> bool:
        return self.state in (RoundState.SETTLED, RoundState.RETURNED)


@dataclass(slots=True)
class Participant:
    """A bettor or the banker, in one round."""

    account: Account
    stakes: list[int] = field(default_factory=lambda: list(NO_STAKES))
    refusals: int = 0
    ran_away: bool = False
    ran_away_as_banker: bool = False
    """The player ran away as banker, at any table, and that round has not ended."""
    awaits_payment: bool = False
    """A decided round, at any table, has yet to pay the player."""
    leeway: Leeway = NO_LIMITS


class Verdict(NamedTuple):
    area: int
    amount: int
    refusal: Refusal | None


Verdicts: TypeAlias = dict[tuple[str, bytes], Verdict]
"""By player and bet id."""


class Later(Enum):
    """The move is set aside for a later batch, and so are the player's moves that follow it."""

    LATER = auto()


LATER: Final = Later.LATER

Answer: TypeAlias = Refusal | Later | None
"""None means that the move was accepted."""


class JudgedBatch(NamedTuple):
    answers: list[Answer]
    """One for each move."""
    round: BettingRound | None
    """As it stands afterwards, or None if it has not been opened."""
    participants: Mapping[str, Participant]
    judged_before: Container[tuple[str, bytes]] = ()
    """By player and bet id."""


def refusal_for(bet: Bet, round: BettingRound, bettor: Participant) -> Refusal | None:
    if bet.player_id == round.banker_id:
        return Refusal.BANKER_CANNOT_BET
    if bettor.ran_away or bettor.ran_away_as_banker:
        return Refusal.RAN_AWAY
    if bettor.leeway.on_break:
        return Refusal.ON_BREAK
    if refusal := limit_broken_by(
        bet,
        round.room,
        owned=bettor.account.balance,
        available=bettor.account.available,
        stakes=bettor.stakes,
        totals=round.totals,
        frozen=round.frozen,
    ):
        return refusal
    if bet.amount > bettor.account.headroom:
        return Refusal.OVER_BALANCE_LIMIT
    if (most := bettor.leeway.most_held) is not None and bettor.account.held + bet.amount > most:
        return Refusal.OVER_LOSS_LIMIT
    return None


class Judge:
    """Judges one batch in order, changing the round and its participants as it goes.

    With `refusing`, it gives that refusal to every bet that has no verdict yet.
    """

    def __init__(
        self,
        round: BettingRound,
        participants: Mapping[str, Participant],
        known: Verdicts,
        now_ms: int,
        refusing: Refusal | None = None,
    ) -> None:
        self._round = round
        self._participants = participants
        self._known = known
        self._refusing = refusing
        self.new_verdicts: Verdicts = {}
        self.late_verdicts: Verdicts = {}
        """Refusals that hold for the rest of the round. They are recorded only for disputes."""
        self.runner_ids: list[str] = []
        self._waiting_ids: set[str] = set()
        if round.state is RoundState.OPEN and now_ms >= round.closes_at_ms:
            round.state = RoundState.SHUT

    def judge(self, move: Move) -> Answer:
        if move.player_id in self._waiting_ids:
            return LATER
        return self._bet(move) if isinstance(move, Bet) else self._exit(move)

    def _bet(self, bet: Bet) -> Answer:
        round, bettor = self._round, self._participants[bet.player_id]
        key = bet.player_id, bet.bet_id
        if first := self._known.get(key) or self.new_verdicts.get(key):
            same = (first.area, first.amount) == (bet.area, bet.amount)
            return first.refusal if same else Refusal.BET_ID_REUSED
        if flaw := flaw_of(bet.bet_id, bet.area, bet.amount):
            return flaw
        if refusal := self._lasting_refusal(bettor):
            self.late_verdicts.setdefault(key, Verdict(bet.area, bet.amount, refusal))
            return refusal

        if refusal := self._refusing or refusal_for(bet, round, bettor):
            if bettor.awaits_payment and refusal in _FOR_WANT_OF_PAYMENT:
                self._waiting_ids.add(bet.player_id)
                return LATER
            bettor.refusals += 1
            self.new_verdicts[key] = Verdict(bet.area, bet.amount, refusal)
            return refusal
        self.new_verdicts[key] = Verdict(bet.area, bet.amount, None)
        round.bet_count += 1
        round.totals[bet.area - 1] += bet.amount
        bettor.stakes[bet.area - 1] += bet.amount
        bettor.account.change(held=bet.amount)
        return None

    def _lasting_refusal(self, bettor: Participant) -> Refusal | None:
        if self._round.state is RoundState.RETURNED:
            return Refusal.TABLE_RETIRED
        if self._round.banker_id is None:
            return self._refusing or Refusal.NO_BANKER
        if self._round.state is not RoundState.OPEN:
            return self._refusing or Refusal.BETTING_CLOSED
        return Refusal.TOO_MANY_REFUSALS if bettor.refusals >= MAX_REFUSALS else None

    def _exit(self, exit: Exit) -> Refusal | None:
        player = self._participants[exit.player_id]
        takes_part = any(player.stakes) or exit.player_id == self._round.banker_id
        undecided = self._round.state in (RoundState.OPEN, RoundState.SHUT)
        if not undecided or player.ran_away or not takes_part:
            return None
        if not exit.force:
            return Refusal.WOULD_RUN_AWAY
        player.ran_away = True
        self.runner_ids.append(exit.player_id)
        return None

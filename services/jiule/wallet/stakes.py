"""Who may bank, which bets are accepted, and what leaving means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final, NamedTuple, TypeAlias

from jiule.rules.areas import MAX_COINS, NO_STAKES
from jiule.rules.bets import Bet, Exit, Move, flaw_of
from jiule.rules.refusals import Refusal

MAX_REFUSALS: Final = 1000
"""How many refusals are stored for one player in one round."""


class RoundState(StrEnum):
    OPEN = "open"
    SHUT = "shut"
    SETTLED = "settled"
    RETURNED = "returned"
    """The table was retired before the round was settled."""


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
class Book:
    """A round as the wallet keeps it."""

    banker_id: str | None
    frozen: int
    minimum_bet: int
    player_limit: int
    area_limit: int | None
    closes_at_ms: int
    state: RoundState = RoundState.OPEN
    bet_count: int = 0
    totals: list[int] = field(default_factory=lambda: list(NO_STAKES))

    @property
    def finished(self) -> bool:
        return self.state in (RoundState.SETTLED, RoundState.RETURNED)


@dataclass(slots=True)
class Part:
    """A player's part in a round."""

    account: Account
    stakes: list[int] = field(default_factory=lambda: list(NO_STAKES))
    refusals: int = 0
    ran_away: bool = False
    fled_a_bank: bool = False
    """The player ran away as banker, at any table, and that round has not ended."""


class Verdict(NamedTuple):
    area: int
    amount: int
    refusal: Refusal | None
    position: int | None
    """An accepted bet's place in the round, from 0."""


Verdicts: TypeAlias = dict[tuple[str, bytes], Verdict]
"""By player and bet id."""


def coins_to_freeze(account: Account, banker_minimum: int, table_limit: int | None) -> int:
    """0 if the account cannot bank."""
    if account.available < banker_minimum:
        return 0
    return min(account.available, account.headroom, table_limit or MAX_COINS)


def refusal_for(bet: Bet, book: Book, part: Part) -> Refusal | None:
    if bet.player_id == book.banker_id:
        return Refusal.BANKER_CANNOT_BET
    if part.ran_away or part.fled_a_bank:
        return Refusal.RAN_AWAY
    if bet.amount < book.minimum_bet:
        return Refusal.BELOW_MINIMUM_BET
    if bet.amount > part.account.available:
        return Refusal.NOT_ENOUGH_COINS
    if sum(part.stakes) + bet.amount > book.player_limit:
        return Refusal.OVER_PLAYER_LIMIT
    if book.area_limit is not None and book.totals[bet.area - 1] + bet.amount > book.area_limit:
        return Refusal.OVER_AREA_LIMIT
    # All six areas can win at once, so the worst case is the whole table.
    if sum(book.totals) + bet.amount > book.frozen:
        return Refusal.OVER_BANKER_COVER
    if bet.amount > part.account.headroom:
        return Refusal.OVER_BALANCE_LIMIT
    return None


class Judge:
    """Judges one batch in order, changing the book and the parts as it goes."""

    def __init__(self, book: Book, parts: Mapping[str, Part], known: Verdicts, now_ms: int) -> None:
        self._book = book
        self._parts = parts
        self._known = known
        self.new_verdicts: Verdicts = {}
        self.changed_ids: set[str] = set()
        # Shut for good, so that a clock that steps back cannot undo a refusal.
        if book.state is RoundState.OPEN and now_ms >= book.closes_at_ms:
            book.state = RoundState.SHUT

    def judge(self, move: Move) -> Refusal | None:
        return self._bet(move) if isinstance(move, Bet) else self._exit(move)

    def _bet(self, bet: Bet) -> Refusal | None:
        book, part, key = self._book, self._parts[bet.player_id], (bet.player_id, bet.bet_id)
        if first := self._known.get(key) or self.new_verdicts.get(key):
            same = (first.area, first.amount) == (bet.area, bet.amount)
            return first.refusal if same else Refusal.BET_ID_REUSED
        # These four hold for the rest of the round, so they need not be stored.
        if flaw := flaw_of(bet.bet_id, bet.area, bet.amount):
            return flaw
        if book.banker_id is None:
            return Refusal.NO_BANKER
        if book.state is not RoundState.OPEN:
            return Refusal.BETTING_CLOSED
        if part.refusals >= MAX_REFUSALS:
            return Refusal.TOO_MANY_REFUSALS

        self.changed_ids.add(bet.player_id)
        if refusal := refusal_for(bet, book, part):
            part.refusals += 1
            self.new_verdicts[key] = Verdict(bet.area, bet.amount, refusal, None)
            return refusal
        self.new_verdicts[key] = Verdict(bet.area, bet.amount, None, book.bet_count)
        book.bet_count += 1
        book.totals[bet.area - 1] += bet.amount
        part.stakes[bet.area - 1] += bet.amount
        part.account.change(held=bet.amount)
        return None

    def _exit(self, exit: Exit) -> Refusal | None:
        part = self._parts[exit.player_id]
        takes_part = any(part.stakes) or exit.player_id == self._book.banker_id
        if self._book.finished or part.ran_away or not takes_part:
            return None
        if not exit.force:
            return Refusal.WOULD_RUN_AWAY
        part.ran_away = True
        self.changed_ids.add(exit.player_id)
        return None

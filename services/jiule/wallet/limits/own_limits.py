"""The limits that players set on their own play. Loosening one takes a day."""

from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from jiule.rules.days import DAY_MS

_MINUTE_MS: Final = 60_000


class Leeway(NamedTuple):
    """What a player's own limits leave them now."""

    most_held: int | None = None
    """How many of their coins may be staked or frozen, at all tables together."""
    on_break: bool = False

    def may_risk(self, held: int, coins: int) -> int:
        """How many of those coins, beside the ones that are held already."""
        if self.on_break:
            return 0
        return coins if self.most_held is None else max(0, min(coins, self.most_held - held))


NO_LIMITS: Final = Leeway()


@dataclass(frozen=True, slots=True)
class Limits:
    day_ends_at_ms: int
    day_net: int = 0
    """The player's result on the day that ends then."""
    loss_limit: int | None = None
    next_from_ms: int | None = None
    """When `next_loss_limit`, which is looser, takes its place."""
    next_loss_limit: int | None = None
    break_until_ms: int = 0
    reminder_minutes: int | None = None

    def at(self, now_ms: int) -> "Limits":
        """Once the day has turned, and a looser limit has come due, if they have."""
        limits = replace(self, day_net=0) if self.day_ends_at_ms <= now_ms else self
        if self.next_from_ms is not None and self.next_from_ms <= now_ms:
            limits = _in_force(limits, self.next_loss_limit)
        return limits

    def leeway(self, now_ms: int) -> Leeway:
        """Every held coin could be lost, so all of them count."""
        now = self.at(now_ms)
        most_held = None if now.loss_limit is None else now.loss_limit + now.day_net
        return Leeway(most_held, now_ms < now.break_until_ms)


def with_loss_limit(limits: Limits, wanted: int | None, now_ms: int) -> Limits:
    limits = limits.at(now_ms)
    if limits.loss_limit is None or (wanted is not None and wanted <= limits.loss_limit):
        return _in_force(limits, wanted)
    waiting = limits.next_loss_limit
    # Asking again, or for less than is already waiting, does not begin the day again.
    if limits.next_from_ms and (waiting is None or (wanted is not None and wanted <= waiting)):
        return replace(limits, next_loss_limit=wanted)
    return replace(limits, next_loss_limit=wanted, next_from_ms=now_ms + DAY_MS)


def with_break(limits: Limits, minutes: int, now_ms: int) -> Limits:
    """Asking for a short break never cuts a long one short. Asking for none does, to a day."""
    until_ms = limits.break_until_ms
    if minutes:
        return replace(limits, break_until_ms=max(until_ms, now_ms + minutes * _MINUTE_MS))
    return replace(limits, break_until_ms=min(until_ms, now_ms + DAY_MS))


def _in_force(limits: Limits, loss_limit: int | None) -> Limits:
    return replace(limits, loss_limit=loss_limit, next_from_ms=None, next_loss_limit=None)

"""Keeps this replica's tables told of their totals, since bets do not pass through them."""

from collections.abc import Callable
from itertools import count
from typing import Final

from jiule.runtime.clock import now_ms
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.retried import Retried
from jiule.table.calls import Calls
from jiule.table.driver import Driver
from jiule.table.round import Step

_SECONDS: Final = 0.2
# A bet can outlive its socket, so the other tables are asked about now and then.
_TURNS_BETWEEN_ALL: Final = 25


async def follow_for_ever(
    calls: Calls, drivers: Callable[[], list[Driver]], retried: Retried
) -> None:
    """One call covers every table at which betting is open, and which somebody attends."""
    for turn in count():
        await next_beat(_SECONDS)
        now, everywhere = now_ms(), not turn % _TURNS_BETWEEN_ALL
        if betting := {
            one.stored.id: one
            for one in drivers()
            if one.stored.round.step is Step.BET and (everywhere or one.presence.is_attended(now))
        }:
            with retried:
                for one in (await calls.stakes(list(betting))).rounds:
                    betting[one.table_id].note_totals(one.round, one.bet_count, tuple(one.totals))

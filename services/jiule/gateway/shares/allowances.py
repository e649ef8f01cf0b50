"""How much work each client may cause. A request is charged what it turns out to cost."""

import time
from typing import Final

from jiule.runtime.process.service import Service
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.rates import Rates

CHEAPEST_SECONDS: Final = 0.0002
"""Reading a request and writing its answer, which no meter sees."""
AT_AN_ADDRESS: Final = 1 / 3
"""The part of a player's browsing that their address is charged too, since accounts are free."""

_SAVED_SECONDS: Final = 30
# While anybody bets, savings may be spent only this many times as fast as they come.
_PEAK: Final = 2
_PEAK_SAVED_SECONDS: Final = 1.5
_BETTING_SECONDS: Final = 5
_LONGEST_REST_SECONDS: Final = 1


class Allowances:
    def __init__(self, service: Service) -> None:
        # A tenth of a core by default. Whoever raises the limit on requests means to allow more.
        requests = service.settings.limits.requests_per_second
        share = CHEAPEST_SECONDS * max(requests, LimitSettings().requests_per_second)
        self._rates = Rates(share, share * _SAVED_SECONDS)
        self._peaks = Rates(_PEAK * share, _PEAK * share * _PEAK_SAVED_SECONDS)
        self._betting_until = 0.0
        self._costs = service.summary(
            "request_cost_seconds",
            "A request's CPU here, and its calls' time elsewhere.",
            "request",
        )

    def expect(self, name: str) -> None:
        self._costs.labels(name)

    def note(self, name: str, seconds: float) -> None:
        self._costs.labels(name).observe(seconds)

    def note_bets(self) -> None:
        self._betting_until = time.monotonic() + _BETTING_SECONDS

    def debt(self, payer: str) -> float:
        """The seconds until the payer has an allowance again."""
        return self._rates.spend(payer, 0)

    def spend(self, payer: str, seconds: float) -> float:
        """Returns how long the payer should rest before they ask for more."""
        self._rates.spend(payer, seconds)
        is_betting = time.monotonic() < self._betting_until
        rest = self._peaks.spend(payer, seconds) if is_betting else 0
        return min(max(rest, self.debt(payer)), _LONGEST_REST_SECONDS)

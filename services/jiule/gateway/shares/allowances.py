"""How much work each client may cause. A request is charged what it turns out to cost."""

from typing import Final

from jiule.runtime.process.service import Service
from jiule.runtime.settings.model import LimitSettings
from jiule.runtime.web.rates import Rates

CHEAPEST_SECONDS: Final = 0.0002
"""Reading a request and writing its answer, which no meter sees."""

_SAVED_SECONDS: Final = 30


class Allowances:
    def __init__(self, service: Service) -> None:
        # A tenth of a core by default. Whoever raises the limit on requests means to allow more.
        requests = service.settings.limits.requests_per_second
        share = CHEAPEST_SECONDS * max(requests, LimitSettings().requests_per_second)
        self._rates = Rates(share, share * _SAVED_SECONDS)
        self._costs = service.summary(
            "request_cost_seconds",
            "A request's CPU here, and its calls' time elsewhere.",
            "request",
        )

    def expect(self, name: str) -> None:
        self._costs.labels(name)

    def note(self, name: str, seconds: float) -> None:
        self._costs.labels(name).observe(seconds)

    def spend(self, payer: str, seconds: float = 0) -> float:
        """Returns how long the payer must now wait."""
        return self._rates.spend(payer, seconds)

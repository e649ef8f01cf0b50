"""What the gateway measures."""

from jiule.rules.refusals import Refusal
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.wire import REFUSALS
from jiule.runtime.web.rates import Rates


class GatewayMetrics:
    def __init__(self, service: Service) -> None:
        self.sockets = service.gauge("sockets", "Open WebSockets.")
        self.players = service.gauge("players", "Signed-in players with a socket here.")
        self.fan_out = service.histogram(
            "fan_out_duration_seconds", "Time to write a new phase to all of a table's sockets."
        )
        self.skipped = service.counter("slow_socket_skips", "States held back from slow sockets.")
        self.acknowledge = service.histogram(
            "bet_acknowledge_seconds", "From reading a batch's oldest bet to having its verdict."
        )
        self._limited = service.counter("limited", "Work turned away by a limit.", "limit")
        self._limited.labels("overload")
        self._log, self._logged = service.log, Rates.per_minute(1)
        bets = service.counter("bets", "Answers to bets.", "outcome", "reason")
        self.accepted = bets.labels("accepted", "")
        self.retried = bets.labels("retry", "")
        self.refused = {REFUSALS[one]: bets.labels("refused", one.name.lower()) for one in Refusal}

    def note_limit(self, limit: str, **facts: str) -> None:
        """Counts one who was turned away. Each limit is logged once a minute at most."""
        self._limited.labels(limit).inc()
        if not self._logged.take(limit):
            if limit == "work":
                facts["raised_by"] = "limits.requests_per_second"
            self._log.warning("limit reached", limit=limit, **facts)

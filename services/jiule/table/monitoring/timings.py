"""How long each step of a round took: a histogram, a log line if it was slow, and a trace."""

import time
from collections.abc import Container
from typing import Final

from jiule.runtime.process.service import Service
from jiule.table.calls import WAITS_FOR
from jiule.table.monitoring.traces import Took, Traces
from jiule.table.round import Step, Table

_SLOW_SECONDS: Final = 1.0
_MOST_KEPT: Final = 200


class Timings:
    def __init__(self, service: Service) -> None:
        self._log = service.log
        self._chain = service.settings.beacon.chain.to_chain()
        self._seconds = service.histogram(
            "round_step_seconds", "Time that a step of a round took, with its retries.", "step"
        )
        for step in WAITS_FOR:
            self._seconds.labels(step)
        self._rounds: dict[str, tuple[int, list[Took] | None]] = {}
        """By table, the round's number and its steps so far, or None once it is in its reveal."""
        self._traces = Traces(service) if service.settings.tracing.endpoint else None

    def timed(self, table: Table, step: str, seconds: float, last_failure: str) -> None:
        self._seconds.labels(step).observe(seconds)
        round, late, waited_for = table.round, seconds, WAITS_FOR[step]
        if step == "deal" and round.commitment and round.commitment.terms.beacon_round:
            due_ms = self._chain.due_at_ms(round.commitment.terms.beacon_round)
            late, waited_for = (
                min(seconds, time.time() - due_ms / 1000),
                "the dealer and the beacon",
            )
        if last_failure:
            waited_for += f", which last said: {last_failure}"
        if self._rounds.get(table.id, (None,))[0] != round.number:
            self._rounds[table.id] = round.number, None if round.step is Step.REVEAL else []
        took = Took(step, time.time_ns(), seconds, late, waited_for)
        if (steps := self._rounds[table.id][1]) is None:
            self._log_if_slow(table, took)
        # A busy queue to bank saves the table many times.
        elif len(steps) < _MOST_KEPT or step not in ("save", "seat") or late > _SLOW_SECONDS:
            steps.append(took)

    def stepped(self, before: Table, after: Table) -> None:
        if after.round.step is not Step.REVEAL or before.round.step is Step.REVEAL:
            return
        _, steps = self._rounds.get(after.id, (0, None))
        self._rounds[after.id] = after.round.number, None
        if steps:
            self._log_if_slow(after, max(steps, key=lambda one: one.late_seconds))
            if self._traces:
                self._traces.send(f"{after.id}/{after.round.number}", after.round, steps)

    def keep_only(self, table_ids: Container[str]) -> None:
        self._rounds = {key: one for key, one in self._rounds.items() if key in table_ids}

    def _log_if_slow(self, table: Table, took: Took) -> None:
        if took.late_seconds > _SLOW_SECONDS:
            self._log.warning(
                "round slow",
                round_id=f"{table.id}/{table.round.number}",
                step=took.step,
                seconds=round(took.seconds, 3),
                waited_for=took.waited_for,
                bets=table.round.bets.bet_count if table.round.bets else 0,
            )

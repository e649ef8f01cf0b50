"""How long each step of a round took: a histogram, a log line if it was slow, and a trace."""

import time
from typing import Final

from jiule.runtime.process.service import Service
from jiule.table.round import Step, Table
from jiule.table.traces import Took, Traces

_SLOW_SECONDS: Final = 1.0
_MOST_KEPT: Final = 200
_WAITS_FOR: Final = {
    **dict.fromkeys(("seat", "open", "close", "decide", "settle"), "the wallet"),
    **dict.fromkeys(("commit", "seal", "deal"), "the dealer"),
    "save": "PostgreSQL",
}


class Timings:
    def __init__(self, service: Service) -> None:
        self._log = service.log
        self._chain = service.settings.beacon.chain.to_chain()
        self._seconds = service.histogram(
            "round_step_seconds", "Time that a step of a round took, with its retries.", "step"
        )
        for step in _WAITS_FOR:
            self._seconds.labels(step)
        self._rounds: dict[str, tuple[int, list[Took]]] = {}
        """By table, the round's number and its steps so far."""
        self._traces = Traces(service) if service.settings.tracing.endpoint else None

    def timed(self, table: Table, step: str, seconds: float, last_failure: str) -> None:
        self._seconds.labels(step).observe(seconds)
        round, late, waited_for = table.round, seconds, _WAITS_FOR[step]
        if step == "deal" and round.commitment and round.commitment.terms.beacon_round:
            due_ms = self._chain.due_at_ms(round.commitment.terms.beacon_round)
            late, waited_for = (
                min(seconds, time.time() - due_ms / 1000),
                "the dealer and the beacon",
            )
        if last_failure:
            waited_for += f", which last said: {last_failure}"
        if self._rounds.get(table.id, (None,))[0] != round.number:
            self._rounds[table.id] = round.number, []
        # A busy queue to bank saves the table many times.
        if len(steps := self._rounds[table.id][1]) < _MOST_KEPT or step not in ("save", "seat"):
            steps.append(Took(step, time.time_ns(), seconds, late, waited_for))

    def stepped(self, before: Table, after: Table) -> None:
        if after.round.step is not Step.REVEAL or before.round.step is Step.REVEAL:
            return
        _, steps = self._rounds.pop(after.id, (0, []))
        round_id = f"{after.id}/{after.round.number}"
        if (
            steps
            and (worst := max(steps, key=lambda one: one.late_seconds)).late_seconds > _SLOW_SECONDS
        ):
            self._log.warning(
                "round slow",
                round_id=round_id,
                step=worst.step,
                seconds=round(worst.seconds, 3),
                waited_for=worst.waited_for,
                bets=after.round.bets.bet_count if after.round.bets else 0,
            )
        if steps and self._traces:
            self._traces.send(round_id, after.round, steps)

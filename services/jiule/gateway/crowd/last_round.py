"""A table's last round, whose winners stay on the screen after they have left its state."""

from collections.abc import Awaitable, Callable, Sequence

from jiule.runtime.process.retried import Retried
from jiule.v1.game_pb2 import PHASE_REVEAL, RoundRecord, TableState


class LastRound:
    def __init__(
        self,
        fetch: Callable[[int], Awaitable[RoundRecord]],
        disguise: Callable[[Sequence[RoundRecord]], Awaitable[None]],
        retried: Retried,
    ) -> None:
        self._fetch = fetch
        self._disguise = disguise
        self._retried = retried
        self._number = 0
        self._records: dict[int, RoundRecord] = {}
        """With everybody's id."""

    def note_state(self, state: TableState) -> bool:
        """Says whether another round has become the last."""
        before = self._number
        self._number = state.round if state.paused or state.retired else state.round - 1
        self._records = {n: one for n, one in self._records.items() if n >= self._number}
        if state.phase == PHASE_REVEAL:
            self._records[state.round] = RoundRecord(
                round=state.round, closes_at_ms=state.closes_at_ms, winners=state.winners
            )
        return self._number != before

    async def shown(self) -> RoundRecord:
        """Empty if it cannot be had just now. The rest of the crowd is shown without it."""
        number, shown = self._number, RoundRecord()
        if number > 0 and number not in self._records:
            with self._retried:
                self._records[number] = await self._fetch(number)
        shown.CopyFrom(self._records.get(number, RoundRecord()))
        await self._disguise([shown])
        return shown

"""Which of a table's states is the newest, as they arrive from Kafka and from the table's owner."""

from typing import Final

from jiule.rules.areas import NO_STAKES
from jiule.v1 import game_pb2

_DELAYED_AFTER_MS: Final = 1500


class NewestState:
    """Each method that takes news says whether `state` has changed."""

    def __init__(self) -> None:
        self.state = game_pb2.TableState()
        self.feed_is_live = False
        """Kafka is keeping up, so there is no need to ask the owner for each state."""

    def take_from_feed(self, state: game_pb2.TableState) -> bool:
        self.feed_is_live |= _order(state) >= _order(self.state)
        return self._take(state)

    def take_from_owner(self, state: game_pb2.TableState) -> bool:
        if is_news := self._take(state):
            self.feed_is_live = False
        return is_news

    def take_silence(self, now_ms: int) -> bool:
        """No replica of the table service is there to say that the round is delayed."""
        if not self.state.version or self.state.delayed:
            return False
        if not self.overdue(now_ms - _DELAYED_AFTER_MS):
            return False
        delayed = game_pb2.TableState()
        delayed.CopyFrom(self.state)
        delayed.delayed, delayed.server_time_ms = True, now_ms
        self.state = delayed
        return True

    def take_closing(self) -> bool:
        """The table service no longer has the table, and its last state may not have come."""
        if not self.state.version or (self.state.closed and self.state.paused):
            return False
        last, self.state = self.state, game_pb2.TableState(closed=True, paused=True)
        for name in ("table_id", "round", "epoch", "version", "retired"):
            setattr(self.state, name, getattr(last, name))
        self.state.phase, self.state.totals[:] = game_pb2.PHASE_WAITING, NO_STAKES
        self.state.server_time_ms = last.server_time_ms
        self.state.room.CopyFrom(last.room)
        return True

    def overdue(self, at_ms: int) -> bool:
        resting = self.state.paused or self.state.retired
        return not resting and at_ms > self.state.phase_ends_at_ms

    def _take(self, state: game_pb2.TableState) -> bool:
        old = self.state
        if _order(state) <= _order(old):
            return False
        is_resting = state.paused or state.retired
        if state.round == old.round and state.bet_count < old.bet_count and not is_resting:
            # A new owner that could not reach the wallet knows fewer bets than we do.
            state.bet_count, state.totals[:] = old.bet_count, old.totals
        self.state = state
        return True


def _order(state: game_pb2.TableState) -> tuple[int, int]:
    return state.epoch, state.version

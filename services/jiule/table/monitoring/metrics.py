"""What the table service measures and logs of its rounds. Labels name rooms, never tables."""

from collections.abc import Callable
from typing import Final

from jiule.rules.odds import banker_edge
from jiule.runtime.clock import now_ms
from jiule.runtime.process.service import Service
from jiule.table.driver import Driver
from jiule.table.rooms.catalog import Catalog
from jiule.table.round import Step, Table

# Storing one of these steps shows that a phase has ended.
_PHASE_ENDED: Final = {Step.WAIT: "reveal", Step.BET: "waiting"}


class TableMetrics:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._lateness = service.histogram(
            "phase_lateness_seconds", "How long after its deadline a phase ended.", "phase"
        )
        self._rounds = service.counter("rounds", "Rounds revealed.", "room")
        self._staked = service.counter("staked_coins", "Coins staked in settled rounds.", "room")
        self._won = service.counter("banker_won_coins", "Bankers' winning rounds, summed.", "room")
        self._lost = service.counter("banker_lost_coins", "Bankers' losing rounds, summed.", "room")
        self._exact = service.gauge("exact_edge_ratio", "The banker's edge by the rules.", "room")
        self._needed = service.gauge("house_minimum_coins", "What the house needs to bank.", "room")
        self._open_ids: set[str] = set()
        self._counted_ids: set[str] = set()

    def follow(self, catalog: Catalog) -> None:
        self._needed.clear()
        self._exact.clear()
        rooms = [entry.settings for entry in catalog.rooms.values() if entry.is_open]
        self._open_ids = {room.id for room in rooms}
        self._counted_ids |= self._open_ids
        for room in rooms:
            if room.house_banks:
                self._needed.labels(room.id).set(room.banker_minimum * len(room.table_ids()))
            self._exact.labels(room.id).set(float(banker_edge(room.ace_points)))
            for counter in (self._rounds, self._staked, self._won, self._lost):
                counter.labels(room.id)

    def keep_only(self, playing_ids: set[str]) -> None:
        """A room that has closed loses its series once its last round is over."""
        for room_id in self._counted_ids - self._open_ids - playing_ids:
            self._counted_ids.remove(room_id)
            for counter in (self._rounds, self._staked, self._won, self._lost):
                counter.remove(room_id)

    def watch(self, drivers: Callable[[], list[Driver]]) -> None:
        def age_ms(driver: Driver) -> int:
            round = driver.stored.round
            started_ms = round.opens_at_ms - round.room.waiting_ms
            return 0 if round.step is Step.REST else max(0, now_ms() - started_ms)

        gauge = self._service.gauge
        gauge("owned_tables", "Tables that this replica owns.").set_function(lambda: len(drivers()))
        gauge("oldest_round_age_seconds", "Age of the oldest unfinished round.").set_function(
            lambda: max(map(age_ms, drivers()), default=0) / 1000
        )
        gauge("round_overdue_seconds", "How far the latest round is past a deadline.").set_function(
            lambda: max((driver.overdue_ms() for driver in drivers()), default=0) / 1000
        )

    def stepped(self, before: Table, after: Table) -> None:
        round = after.round
        if before.round.step is round.step:
            return
        if phase := "betting" if before.round.step is Step.BET else _PHASE_ENDED.get(round.step):
            started_ms = round.opens_at_ms - round.room.waiting_ms
            due_ms = started_ms if round.step is Step.WAIT else before.round.deadline_ms
            self._lateness.labels(phase).observe(max(0, now_ms() - due_ms) / 1000)
        if round.step is Step.REVEAL and round.bets:
            self._counted_ids.add(round.room.id)
            self._rounds.labels(round.room.id).inc()
            self._staked.labels(round.room.id).inc(sum(round.bets.totals))
            side = self._won if round.banker_net > 0 else self._lost
            side.labels(round.room.id).inc(abs(round.banker_net))
            self._service.log.info(
                "round revealed", round_id=f"{after.id}/{round.number}", bets=round.bets.bet_count
            )

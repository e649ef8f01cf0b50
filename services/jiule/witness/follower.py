"""Holds each of a table's published proofs to what was seen, and to the round before."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Final

from cachetools import FIFOCache

from jiule.client.web import WebError
from jiule.fairness.checks import chain_faults_of
from jiule.fairness.proof import read_proof
from jiule.rules.cards import DECK
from jiule.rules.hands import hand_of
from jiule.runtime.errors import SetupError
from jiule.v1 import game_pb2
from jiule.witness.entries import Entry, Trust, faults_in
from jiule.witness.sightings import Witnessed, deals_in, proof_fields_in, shows_a_round

ROUNDS_KEPT: Final = 100
_RETRY_SECONDS: Final = 0.5
# With the table paused there is no next round, by whose end a proof would be due.
_TRIES_WHILE_RESTING: Final = 60


class Fault(Exception):
    def __init__(self, entry: Entry, faults: Iterable[str], **evidence: object) -> None:
        self.entry = replace(entry, recorded_faults=tuple(faults))
        self.evidence = evidence


class Follower:
    def __init__(
        self,
        table_id: str,
        trust: Trust,
        fetch_proof: Callable[[int], Awaitable[object]],
        earlier: Iterable[Entry] = (),
    ) -> None:
        """`earlier` has the sound rounds of a log that is being continued."""
        self._table_id = table_id
        self._trust = trust
        self._fetch_proof = fetch_proof
        self._checked: FIFOCache[int, Entry] = FIFOCache(ROUNDS_KEPT)
        self._checked.update((entry.round, entry) for entry in earlier)
        self._next = max(self._checked, default=-1) + 1
        """The round to check next, or 0 until the first state has come."""
        self._open: dict[int, Entry] = {}
        """Rounds that have been seen. Their proofs are those that came with the cards."""
        self._newest = game_pb2.TableState()
        self._rounds_seen = 0
        self._fault: Fault | None = None
        self._news = asyncio.Event()

    def see(self, state: game_pb2.TableState, at_ms: int) -> None:
        if self._fault or state.table_id != self._table_id:
            return
        self._next = self._next or max(1, state.round + _is_resting(state))
        self._rounds_seen += state.round > self._newest.round
        if state.round >= self._newest.round:
            self._newest = state
        try:
            if shows_a_round(state):
                self._note(state, at_ms)
        except Fault as fault:
            self._fault = fault
        self._news.set()

    async def next_round(self) -> Entry | None:
        """Waits for a round to end, and checks it. None once the table is retired. Raises Fault."""
        while not self._is_due():
            if self._newest.retired:
                return None
            await self._wait()
        if (published := await self._published()) is None:
            return None
        seen = self._open.pop(self._next, None) or self._unseen(self._next)
        entry = self._with_proof(seen, published)
        before = self._checked.get(entry.round - 1)
        if before and before.proof and entry.proof:
            earlier, later = before.proof.commitment.terms, entry.proof.commitment.terms
            if faults := list(chain_faults_of(earlier, before.proof.seal.seal, later)):
                raise Fault(entry, faults)
        self._checked[entry.round], self._next = entry, entry.round + 1
        return entry

    def _is_due(self) -> bool:
        if self._fault:
            raise self._fault
        newest = self._newest
        is_over = newest.HasField("deal") or _is_resting(newest)
        return 0 < self._next < newest.round + is_over

    async def _wait(self) -> None:
        self._news.clear()
        await self._news.wait()

    async def _published(self) -> object:
        """It must come before two more rounds have been seen to begin."""
        round, rounds_seen, refusals = self._next, self._rounds_seen, 0
        while self._is_due():
            is_late = self._rounds_seen >= rounds_seen + 2 or refusals >= _TRIES_WHILE_RESTING
            try:
                return await self._fetch_proof(round) or {}
            except WebError as error:
                entry = self._open.get(round) or self._unseen(round)
                was_dealt = bool(entry.witnessed and entry.witnessed.deals)
                is_last = self._newest.retired and round == self._newest.round
                if error.status == 404 and is_last and not was_dealt:
                    return None
                if is_late and error.status in (0, 429):
                    # The cause may be at this end, so it is not logged as the operator's fault.
                    raise SetupError(f"cannot fetch the proof of round {round}: {error}") from None
                if is_late:
                    raise Fault(entry, [f"proof: it was not published in time: {error}"]) from None
                refusals += _is_resting(self._newest) and not error.passing
            with suppress(TimeoutError):
                async with asyncio.timeout(_RETRY_SECONDS):
                    await self._wait()
        return None

    def _note(self, state: game_pb2.TableState, at_ms: int) -> None:
        round = state.round
        if round >= self._next:
            entry = self._open.setdefault(round, self._unseen(round))
        elif round in self._checked:
            entry = self._checked[round]
        elif round + 1 < min(self._checked, default=self._next):
            raise Fault(self._unseen(round), [f"chain: the table is back from round {self._next}"])
        else:
            # Another gateway may be a moment behind the one at which the watch began.
            return
        assert entry.witnessed is not None
        entry.witnessed.note(state, at_ms)
        if faults := list(faults_in(entry, self._trust)):
            raise Fault(entry, faults)
        for deal in deals_in(state) if state.HasField("opening") else ():
            entry = self._with_proof(entry, proof_fields_in(state, deal))
            if not all(_is_named_right(hand, state.room.ace_points) for hand in deal.hands):
                raise Fault(entry, ["witnessed: a hand was shown under another's name"])
            if round >= self._next:
                self._open[round] = entry

    def _with_proof(self, entry: Entry, fields: object) -> Entry:
        """Raises Fault unless the proof holds, and is the only one that the round has had."""
        try:
            proof = read_proof(fields)
        except ValueError as error:
            raise Fault(entry, [f"format: {error}"], otherProof=fields) from None
        terms = proof.commitment.terms
        if (terms.table_id, terms.round) != (entry.table_id, entry.round):
            raise Fault(entry, ["proof: that of another round was given"], otherProof=fields)
        if entry.proof not in (None, proof):
            raise Fault(entry, ["proof: two different ones were given"], otherProof=fields)
        entry = replace(entry, proof=proof)
        if faults := list(faults_in(entry, self._trust)):
            raise Fault(entry, faults)
        return entry

    def _unseen(self, round: int) -> Entry:
        return Entry(self._table_id, round, None, Witnessed())


def _is_resting(state: game_pb2.TableState) -> bool:
    return state.paused or state.retired


def _is_named_right(shown: game_pb2.Hand, ace_points: int) -> bool:
    if len(shown.cards) != 2 or not set(shown.cards) <= set(DECK):
        return False
    hand = hand_of(shown.cards[0], shown.cards[1], ace_points)
    return (shown.name, shown.tier, shown.points) == (hand.name, hand.tier, hand.points)

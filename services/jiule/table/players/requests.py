"""What players ask of a table that this replica owns: bets, exits and the bank."""

from collections.abc import Sequence
from dataclasses import replace

from jiule.rules.refusals import Refusal
from jiule.runtime.errors import NotFound
from jiule.runtime.process.retried import Retried
from jiule.runtime.rpc.wire import RETRY, verdict_to_wire
from jiule.table import bank as banking
from jiule.table.bank import Bank, Reason
from jiule.table.driver import Driver
from jiule.table.round import Step, is_waiting_phase, why_it_never_opens
from jiule.v1 import game_pb2, table_pb2


class Requests:
    def __init__(self, driver: Driver, relaying: Retried) -> None:
        self._relaying = relaying
        self.driver = driver

    async def play(
        self, round: int, moves: Sequence[game_pb2.Move], *, set_aside: bool = False
    ) -> list[game_pb2.Verdict]:
        """Relays the moves that a gateway cannot take straight to the wallet."""
        table = self.driver.draft
        number, step = table.round.number, table.round.step
        if refusal := why_it_never_opens(self.driver.stored, self.driver.surroundings(), round):
            verdicts = await self._refuse(round, moves, refusal)
        elif round > number or (round == number and step in (Step.COMMIT, Step.WAIT)):
            # With no round open, leaving is free. But an exit that names a round to come must not
            # slip out of the one that is open.
            free = step in (Step.COMMIT, Step.WAIT, Step.REVEAL, Step.REST)
            left = verdict_to_wire(None) if free else RETRY
            verdicts = [left if move.HasField("exit") else RETRY for move in moves]
        else:
            verdicts = await self._relay(round, moves, set_aside)
        await self._let_go(
            [
                move.player_id
                for move, verdict in zip(moves, verdicts, strict=True)
                if move.HasField("exit") and verdict.outcome == game_pb2.OUTCOME_ACCEPTED
            ]
        )
        return verdicts

    async def change_bank(
        self, player_id: str, change: table_pb2.BankChange.ValueType, amount: int | None = None
    ) -> Refusal | None:
        driver = self.driver
        if change == table_pb2.BANK_CHANGE_APPLY:
            outcome = await self._apply(player_id, amount)
        elif change == table_pb2.BANK_CHANGE_WITHDRAW:
            outcome = banking.withdraw(driver.draft.bank, player_id)
        elif change == table_pb2.BANK_CHANGE_KEEP:
            outcome = banking.keep(driver.draft.bank, player_id)
        else:
            later = change == table_pb2.BANK_CHANGE_STEP_DOWN_AFTER_ROUND
            allowed = later or is_waiting_phase(driver.draft, driver.ports.now_ms())
            outcome = banking.step_down(driver.draft.bank, player_id, allowed_now=allowed)
        if isinstance(outcome, Refusal):
            return outcome
        driver.presence.saw([player_id], driver.ports.now_ms())
        await driver.change(replace(driver.draft, bank=outcome))
        return None

    async def _apply(self, player_id: str, amount: int | None) -> Bank | Refusal:
        try:
            account = await self.driver.ports.calls.account(player_id, with_limits=True)
        except NotFound:
            return Refusal.BELOW_BANKER_MINIMUM
        table = self.driver.draft
        if table.round.step is Step.REST:
            return Refusal.TABLE_RETIRED if table.retired else Refusal.TABLE_PAUSED
        elsewhere = account.banking_table_id not in ("", table.id)
        available = account.balance.available
        room = table.round.room
        outcome = banking.apply(table.bank, room, player_id, available, elsewhere, amount)
        if isinstance(outcome, Refusal) or outcome is table.bank:
            return outcome
        if account.on_break:
            return Refusal.ON_BREAK
        if account.HasField("may_risk") and account.may_risk < (amount or room.banker_minimum):
            return Refusal.OVER_LOSS_LIMIT
        return outcome

    async def _let_go(self, player_ids: list[str]) -> None:
        table = self.driver.draft
        if set(player_ids) & set(table.bank.player_ids):
            bank = banking.without(table.bank, player_ids, Reason.LEFT_TABLE)
            await self.driver.change(replace(table, bank=bank))

    async def _relay(
        self, round: int, moves: Sequence[game_pb2.Move], set_aside: bool
    ) -> list[game_pb2.Verdict]:
        with self._relaying:
            book = await self.driver.ports.calls.place_bets(
                self.driver.draft.id, round, moves, set_aside=set_aside
            )
            self.driver.note_totals(round, book.bet_count, tuple(book.totals))
            return list(book.verdicts)
        return [RETRY] * len(moves)

    async def _refuse(
        self, round: int, moves: Sequence[game_pb2.Move], refusal: Refusal
    ) -> list[game_pb2.Verdict]:
        """Through the wallet, which alone knows whether a bet has been accepted before."""
        calls, table_id = self.driver.ports.calls, self.driver.draft.id
        with self._relaying:
            return list(await calls.refuse_bets(table_id, round, moves, refusal))
        return [RETRY] * len(moves)

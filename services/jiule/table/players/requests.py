"""What players ask of a table that this replica owns: to leave it, and to bank."""

from collections.abc import Collection
from dataclasses import replace

from jiule.rules.refusals import Refusal
from jiule.runtime.errors import NotFound
from jiule.table import bank as banking
from jiule.table.bank import Bank, Reason
from jiule.table.driver import Driver
from jiule.table.round import Step, is_between_rounds, is_waiting_phase
from jiule.v1 import table_pb2


class Requests:
    def __init__(self, driver: Driver) -> None:
        self.driver = driver

    async def leave(self, player_ids: Collection[str], *, judged: bool) -> bool:
        """Says whether they have left.

        The wallet judges no exit that names a round to come. Such an exit is free between rounds,
        but must not slip out of a round that is open.
        """
        table = self.driver.draft
        if not (judged or is_between_rounds(table)):
            return False
        # An earlier try may have made the change, and then failed to store it.
        if {*table.bank.player_ids, *self.driver.stored.bank.player_ids}.intersection(player_ids):
            bank = banking.without(table.bank, player_ids, Reason.LEFT_TABLE)
            await self.driver.change(replace(table, bank=bank))
        return True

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

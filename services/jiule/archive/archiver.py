"""Takes old rounds out of the database in batches. Each batch is audited first."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final

from jiule.archive import files
from jiule.audit import faults
from jiule.audit.coins import transfer_faults
from jiule.audit.rounds import round_faults
from jiule.dealer import store as dealer_store
from jiule.fairness.beacon import Chain
from jiule.office.reports import tally
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.table import store as table_store
from jiule.wallet import store as wallet_store
from jiule.wallet.store import archiving

_SECONDS: Final = 600


@dataclass(frozen=True, slots=True)
class Archiver:
    wallet: Database
    books: Database
    """With the audit's role."""
    chain: Chain
    folder: Path
    before_ms: int

    async def archive_details(self) -> int:
        """Takes the bets and entries of one batch of rounds, and says of how many."""
        async with self.wallet.transaction(_SECONDS) as connection:
            if round_ids := await archiving.next_batch(connection, self.before_ms):
                await self._audit(round_ids)
                await self._number_the_feed()
                # The reports count a round from its stakes, which are about to go.
                while await tally.count_some(self.wallet, wait=True):
                    pass
                rows = await archiving.rows_of(connection, round_ids)
                files.write(self.folder, "rounds", round_ids, rows)
                await archiving.delete_details(connection, round_ids)
        return len(round_ids)

    async def archive_proofs(self, dealer: Database, table: Database) -> int:
        """Takes all that is left of one batch of rounds, and says of how many.

        The wallet says which rounds have gone, and the others follow. So a run that is cut short
        between them is finished by the next.
        """
        async with self.wallet.transaction(_SECONDS) as connection:
            if round_ids := await archiving.next_to_drop(connection, self.before_ms):
                files.write(self.folder, "proofs", round_ids, await self._audit(round_ids))
                await archiving.drop_rounds(connection, round_ids)
            await wallet_store.packing.forget_old(connection)
            dropped = await archiving.dropped(connection)
        async with table.transaction(_SECONDS) as connection:
            await table_store.drop_rounds(connection, dropped)
        async with dealer.transaction(_SECONDS) as connection:
            await dealer_store.drop_rounds(connection, dropped)
        return len(round_ids)

    async def _audit(self, round_ids: list[int]) -> list[str]:
        """Returns the proofs, if nothing is wrong that an operator has not examined."""
        async with self.books.transaction(_SECONDS, snapshot=True) as connection:
            records = await faults.standing(connection)
            found = await round_faults(connection, round_ids, self.chain)
            paid = """SELECT array(SELECT id FROM jiule_wallet.transfers
                                   WHERE round_id = ANY($1::bigint[]))"""
            found += await transfer_faults(connection, await connection.fetchval(paid, round_ids))
            rows = await connection.fetch(
                """SELECT proof FROM jiule_wallet.rounds
                   JOIN jiule_dealer.rounds AS dealt USING (table_id, round)
                   WHERE id = ANY($1::bigint[]) AND state = 'settled' AND proof IS NOT NULL
                   ORDER BY table_id, round""",
                round_ids,
            )
        if unexamined := faults.unexamined(found, records):
            checked, advice = {one.subject for one in found}, faults.ADVICE
            try:
                await faults.record(self.books, found, records, checked.__contains__)
            except Unavailable as error:
                advice = f"The fault could not be recorded: {error}"
            raise SetupError(
                f"nothing more is archived while the audit fails: {unexamined[0].words}. {advice}"
            )
        return [row["proof"] for row in rows]

    async def _number_the_feed(self) -> None:
        """In transactions of its own, so that the feed's readers do not wait for the batch."""
        numbered = wallet_store.numbering.NUMBERED_AT_ONCE
        while numbered == wallet_store.numbering.NUMBERED_AT_ONCE:
            async with self.wallet.transaction(_SECONDS) as connection:
                numbered = await wallet_store.numbering.extend(connection)

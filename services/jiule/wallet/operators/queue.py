"""Makes each operator's transfers in batches, which cost little more than one alone."""

import time
from collections.abc import Sequence
from typing import Final

from jiule.runtime.errors import Explained, Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Service
from jiule.runtime.rpc.batches import Batches
from jiule.v1 import books_pb2 as pb
from jiule.wallet.operators import transfers
from jiule.wallet.operators.staff import Staff
from jiule.wallet.operators.transfers import BUSY, Outcome
from jiule.wallet.quiet_times import QuietTimes

_BATCH_SIZE: Final = 50
_QUEUE_SIZE: Final = 1000
# It leaves the wallet to the bets for most of the time.
_REST_SECONDS: Final = 0.025
_TRIES_IN_A_BATCH: Final = 2
_LONGEST_WAIT_SECONDS: Final = 1


class TransferQueue:
    def __init__(
        self, service: Service, database: Database, staff: Staff, quiet: QuietTimes
    ) -> None:
        self._approval_above = service.settings.staff.approval_above
        self._database = database
        self._staff = staff
        self._quiet = quiet
        self._batches: Batches[str, tuple[pb.MakeTransferRequest, float], Outcome] = Batches(
            self._make_together,
            service.lifetime.spawn,
            service.retried("making transfers"),
            batch_size=_BATCH_SIZE,
            queue_size=_QUEUE_SIZE,
            rest_seconds=_REST_SECONDS,
        )

    async def make(self, request: pb.MakeTransferRequest) -> pb.MakeTransferResponse:
        """A batch waits for no lock. A transfer that must, or that takes all, goes alone."""
        for _ in range(_TRIES_IN_A_BATCH if request.HasField("amount") else 0):
            await self._quiet.wait(request.player_id)
            outcome = await self._batches.ask(request.operator_token, (request, time.monotonic()))
            if outcome is None:
                raise Unavailable("the transfer may not have been made")
            if isinstance(outcome, Explained):
                raise outcome
            if outcome is not BUSY:
                return outcome
        await self._quiet.wait(request.player_id)
        async with self._database.transaction() as connection:
            return await transfers.make(connection, request, self._staff, self._approval_above)

    async def _make_together(
        self, _: str, queued: list[tuple[pb.MakeTransferRequest, float]]
    ) -> Sequence[Outcome]:
        """One that has waited too long is handed back, since its caller may have gone."""
        long_ago = time.monotonic() - _LONGEST_WAIT_SECONDS
        requests = [request for request, at in queued if at > long_ago]
        try:
            async with self._database.transaction() as connection:
                made = await transfers.make_together(
                    connection, requests, self._staff, self._approval_above
                )
        except Unavailable:
            raise
        except Exception:
            # Nothing was stored. Alone, only the transfer that is at fault will meet the error.
            made = []
        handed_back: list[Outcome] = [BUSY] * (len(queued) - len(made))
        return handed_back + made

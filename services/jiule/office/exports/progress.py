"""Counts an export's rows as they are written, for a caller who has given it a key."""

import time
from collections.abc import AsyncIterator, Sized
from contextlib import suppress
from typing import Final, TypeVar

from jiule.office.credentials import Caller
from jiule.office.operations.books import OneExport
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.v1.operator_pb2 import ExportProgress

Page = TypeVar("Page", bound=Sized)

_EVERY_SECONDS: Final = 0.5


class Progress:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def progress(self, _: Caller, asked: OneExport) -> ExportProgress:
        async with self._database.statements() as connection:
            query = "SELECT rows FROM jiule_office.export_progress WHERE key = $1"
            return ExportProgress(rows=await connection.fetchval(query, asked.key))

    async def counted(self, pages: AsyncIterator[Page], key: str) -> AsyncIterator[Page]:
        rows, noted_at = 0, 0.0
        async for page in pages:
            rows += len(page)
            if key and time.monotonic() - noted_at > _EVERY_SECONDS:
                noted_at = time.monotonic()
                await self._note(key, rows)
            yield page

    async def _note(self, key: str, rows: int) -> None:
        with suppress(Unavailable):
            async with self._database.statements() as connection:
                await connection.execute(
                    """WITH old AS (DELETE FROM jiule_office.export_progress
                                    WHERE noted_at < now() - interval '1 day' AND key <> $1)
                       INSERT INTO jiule_office.export_progress VALUES ($1, $2)
                       ON CONFLICT (key) DO UPDATE SET rows = $2, noted_at = now()""",
                    key,
                    rows,
                )

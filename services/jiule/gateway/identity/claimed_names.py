"""Replaces the names that were taken from tokens, once the settings name no claim."""

import asyncio
from typing import Final

from jiule.players import store
from jiule.players.names import default_name
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.logs import Log, Outage

_AT_ONCE: Final = 500
_SECONDS: Final = 30


async def replace_all(database: Database, log: Log) -> None:
    """Beside play. No player is shown one of those names meanwhile."""
    after, outage = "", Outage(log, "postgresql")
    while True:
        try:
            async with database.transaction(_SECONDS) as connection:
                if not (found := await store.named_by_a_claim(connection, after, _AT_ONCE)):
                    return
                names = {player_id: default_name(source) for player_id, source in found.items()}
                await store.replace_names(connection, names)
        except Unavailable as error:
            outage.failed(error)
        else:
            outage.ended()
            after = max(found)
        await asyncio.sleep(1 if outage.ongoing else 0.1)

"""What the pages need to know of this installation that is not in its settings."""

from typing import NamedTuple

from jiule.rules.players import EXTERNAL_PREFIX, PlayerKind
from jiule.runtime.postgres.database import Connection, fetch_one


class Installation(NamedTuple):
    id: str
    has_own_accounts: bool
    """Somebody has signed up here, and not come from the operator's site."""


async def read(connection: Connection) -> Installation:
    query = """SELECT id, EXISTS (SELECT FROM jiule_gateway.players WHERE id > $1 AND id < $2)
               FROM jiule_gateway.installation"""
    return Installation(*await fetch_one(connection, query, PlayerKind.PERSON, EXTERNAL_PREFIX))

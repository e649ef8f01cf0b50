"""The SQL of the settings file's tokens that have been rotated."""

from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Connection


async def add(connection: Connection, hashes: list[str], at_ms: int) -> None:
    await connection.execute(
        """INSERT INTO jiule_office.replaced_tokens SELECT DISTINCT unnest($1::text[]), $2::bigint
           ON CONFLICT (token_sha256) DO UPDATE SET at_ms = least(replaced_tokens.at_ms, $2)""",
        hashes,
        at_ms,
    )


async def has_ended(connection: Connection, token_sha256: str) -> bool:
    query = "SELECT at_ms <= $2 FROM jiule_office.replaced_tokens WHERE token_sha256 = $1"
    return bool(await connection.fetchval(query, token_sha256, now_ms()))

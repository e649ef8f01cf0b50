"""One-time links with which a player who has lost their password sets another."""

import secrets
from hashlib import sha256
from typing import Final

from asyncpg import Record

from jiule.runtime.clock import now_ms
from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1.staff_pb2 import Operator
from jiule.v1.wallet_pb2 import CheckLinkMakerRequest

_LASTS_MS: Final = 86_400_000


class LinkEnded(NotFound):
    def __init__(self) -> None:
        super().__init__("that link has been used, has expired or was replaced: ask for another")


async def add(connection: Connection, player_id: str, maker: Operator) -> tuple[str, int]:
    """Replaces the player's last. Returns its secret, and when it expires."""
    secret, expires_at_ms = secrets.token_hex(24), now_ms() + _LASTS_MS
    expires_at_ms = min(expires_at_ms, maker.replaced_at_ms or expires_at_ms)
    await connection.execute(
        """INSERT INTO jiule_gateway.password_links
           VALUES ($1, $2, $3, false, $4, ceil(extract(epoch FROM now()) * 1000))
           ON CONFLICT (player_id) DO UPDATE
           SET secret_sha256 = $2, expires_at_ms = $3, used = false, made_by = $4,
               made_at_ms = excluded.made_at_ms""",
        player_id,
        _digest(secret),
        expires_at_ms,
        maker.name,
    )
    return secret, expires_at_ms


async def player_of(database: Database, peers: Peers, secret: str) -> Record:
    """The player's row, with whether the link is `used`. A link ends with its maker's access."""
    async with database.statements() as connection:
        row = await connection.fetchrow(
            """SELECT players.*, used, made_by, made_at_ms FROM jiule_gateway.password_links
               JOIN jiule_gateway.players ON id = player_id
               WHERE secret_sha256 = $1 AND expires_at_ms > $2""",
            _digest(secret),
            now_ms(),
        )
    if row is None:
        raise LinkEnded
    asked = CheckLinkMakerRequest(name=row["made_by"], at_ms=row["made_at_ms"])
    if not (await call(peers.wallet.CheckLinkMaker, asked)).may:
        raise LinkEnded
    return row


async def end_by(connection: Connection, maker: str, at_ms: int) -> None:
    """Those that an operator has made, since the token that made them may have been stolen."""
    await connection.execute(
        """UPDATE jiule_gateway.password_links SET expires_at_ms = $2
           WHERE made_by = $1 AND expires_at_ms > $2""",
        maker,
        at_ms,
    )


async def drop_all(connection: Connection) -> None:
    await connection.execute("DELETE FROM jiule_gateway.password_links")


async def use(connection: Connection, player_id: str, secret: str) -> None:
    # The player first, as everything else that changes both does.
    query = "SELECT FROM jiule_gateway.players WHERE id = $1 FOR UPDATE"
    await connection.execute(query, player_id)
    if not await connection.fetchval(
        """UPDATE jiule_gateway.password_links SET used = true
           WHERE secret_sha256 = $1 AND NOT used RETURNING true""",
        _digest(secret),
    ):
        raise LinkEnded


def _digest(secret: str) -> bytes:
    return sha256(secret.encode(errors="surrogatepass")).digest()

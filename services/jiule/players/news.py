"""Tells the wallet who has signed up, or been suspended or erased, so that the feeds can say so."""

from typing import Final

from jiule.runtime.postgres.database import Database
from jiule.runtime.process.beats import next_beat
from jiule.runtime.process.retried import Retried
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.peers import Peers
from jiule.v1 import wallet_pb2

_AT_ONCE: Final = 200
_SECONDS: Final = 2


async def tell(database: Database, peers: Peers) -> int:
    """Says how many pieces it told. One process does so at a time, which keeps them in order."""
    async with database.transaction(3 * _SECONDS) as connection:
        await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('news', 7))")
        rows = await connection.fetch(
            """WITH told AS (
                   DELETE FROM jiule_gateway.news WHERE id = ANY (array(
                       SELECT id FROM jiule_gateway.news ORDER BY id LIMIT $1)) RETURNING *)
               SELECT told.*, subject, suspended AND coins_locked AS coins_locked, erased
               FROM told LEFT JOIN jiule_gateway.players ON players.id = told.player_id
               LEFT JOIN jiule_gateway.subjects USING (player_id) ORDER BY told.id""",
            _AT_ONCE,
        )
        if rows:
            news = [wallet_pb2.RecordNewsRequest.News(**row) for row in rows]
            await call(peers.wallet.RecordNews, wallet_pb2.RecordNewsRequest(news=news), _SECONDS)
    return len(rows)


async def tell_all(database: Database, peers: Peers) -> None:
    """All that was there when it was called. Raises Unavailable if the wallet is away."""
    while await tell(database, peers) == _AT_ONCE:
        pass


async def tell_for_ever(database: Database, peers: Peers, retried: Retried) -> None:
    while True:
        told = 0
        with retried:
            async with database.statements() as connection:
                has_news = await connection.fetchval("SELECT true FROM jiule_gateway.news LIMIT 1")
            told = await tell(database, peers) if has_news else 0
        await next_beat(0.05 if told == _AT_ONCE else 1)

"""The SQL that puts figures to refused bets: how late each was, or what limit it met."""

import json
from collections.abc import Iterable
from typing import Final

from jiule.rules.room import Room, fixed_limit
from jiule.runtime.postgres.database import Connection
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import game_pb2
from jiule.v1.books_pb2 import ListBetsResponse

_BY_NUMBER: Final = {number: refusal for refusal, number in REFUSALS.items()}


async def add_figures(connection: Connection, bets: Iterable[ListBetsResponse.Judged]) -> None:
    """A figure that was never recorded is left absent."""
    if not (refused := [one for one in bets if one.refusal]):
        return
    for row in await connection.fetch(
        """SELECT number, found.*, limit_coins, counted, until_ms
           FROM unnest($1::text[], $2::bigint[], $3::text[], $4::bytea[])
                WITH ORDINALITY AS asked (table_id, round, player_id, bet_id, number)
           CROSS JOIN LATERAL (SELECT * FROM jiule_wallet.rounds
                               WHERE table_id = asked.table_id AND round = asked.round
                               LIMIT 1) AS found
           LEFT JOIN LATERAL (SELECT * FROM jiule_wallet.grounds
                              WHERE round_id = found.id AND player_id = asked.player_id
                                AND bet_id = asked.bet_id LIMIT 1) AS kept ON true""",
        [one.bet.table_id for one in refused],
        [one.bet.round for one in refused],
        [one.player_id for one in refused],
        [one.bet.bet_id for one in refused],
    ):
        judged = refused[row["number"] - 1]
        if (limit := row["limit_coins"]) is None:
            room = Room(**json.loads(row["room"]))
            limit = fixed_limit(_BY_NUMBER[judged.refusal], room, row["frozen"])
        # A table whose clock is ahead of the database's, or one that is retired, closes early.
        late_by_ms = judged.judged_at_ms - row["closes_at_ms"]
        is_late = judged.refusal == game_pb2.REFUSAL_BETTING_CLOSED and late_by_ms >= 0
        judged.MergeFrom(
            ListBetsResponse.Judged(
                late_by_ms=late_by_ms if is_late else None,
                limit=limit,
                counted=row["counted"],
                break_until_ms=row["until_ms"],
            )
        )

"""The SQL of a round's own row."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from asyncpg import Record

from jiule.rules.areas import AreaResult
from jiule.rules.room import Room
from jiule.runtime.postgres.database import Connection
from jiule.wallet.settlement import Winners
from jiule.wallet.stakes import BettingRound, RoundState


@dataclass(frozen=True, slots=True)
class StoredRound:
    id: int
    table_id: str
    round: int
    betting: BettingRound
    results: tuple[AreaResult, ...] | None = None
    banker_net: int = 0
    winners: Winners = ()
    archived: bool = False


def stored_round(row: Record | Mapping[str, Any]) -> StoredRound:
    betting = BettingRound(
        room=_room_from_json(row["room"]),
        closes_at_ms=row["closes_at_ms"],
        banker_id=row["banker_id"],
        frozen=row["frozen"],
        state=RoundState(row["state"]),
        bet_count=row["bet_count"],
        totals=row["totals"],
    )
    return StoredRound(
        id=row["id"],
        table_id=row["table_id"],
        round=row["round"],
        betting=betting,
        results=row["results"] and tuple(map(AreaResult, row["results"])),
        banker_net=row["banker_net"] or 0,
        winners=list(zip(row["winner_ids"] or (), row["winner_nets"] or (), strict=True)),
        archived=row["archived"],
    )


@lru_cache(maxsize=256)
def _room_from_json(text: str) -> Room:
    stored = json.loads(text)
    return Room(**{**stored, "chips": tuple(stored["chips"])})


async def unsettled(connection: Connection, table_id: str) -> int | None:
    round: int | None = await connection.fetchval(
        "SELECT round FROM jiule_wallet.rounds WHERE table_id = $1 AND settled_at_ms IS NULL",
        table_id,
    )
    return round


async def totals(connection: Connection, table_ids: Sequence[str]) -> list[Record]:
    """Of the unsettled rounds that have bets at those tables."""
    return await connection.fetch(
        """SELECT table_id, round, bet_count, totals FROM jiule_wallet.rounds
           WHERE table_id = ANY($1::text[]) AND settled_at_ms IS NULL AND bet_count > 0""",
        table_ids,
    )


async def lock(connection: Connection, table_id: str, round: int) -> StoredRound | None:
    # A write, not only a lock: even a repeat's commit must wait for a synchronous standby, or it
    # could confirm something that only a doomed primary has.
    row = await connection.fetchrow(
        """UPDATE jiule_wallet.rounds SET state = state
           WHERE table_id = $1 AND round = $2 RETURNING *""",
        table_id,
        round,
    )
    return None if row is None else stored_round(row)


async def add(
    connection: Connection, table_id: str, round: int, betting: BettingRound
) -> StoredRound:
    round_id = await connection.fetchval(
        """WITH added AS (
               INSERT INTO jiule_wallet.rounds
                   (table_id, round, banker_id, frozen, closes_at_ms, room)
               VALUES ($1, $2, $3, $4, $5, $6) RETURNING id, banker_id),
           banker AS (
               INSERT INTO jiule_wallet.stakes (round_id, player_id)
               SELECT id, banker_id FROM added WHERE banker_id IS NOT NULL)
           SELECT id FROM added""",
        table_id,
        round,
        betting.banker_id,
        betting.frozen,
        betting.closes_at_ms,
        json.dumps(asdict(betting.room)),
    )
    return StoredRound(round_id, table_id, round, betting)


async def shut(connection: Connection, table_id: str, round: int) -> StoredRound | None:
    """It writes even for a repeat, as `lock` does."""
    row = await connection.fetchrow(
        """UPDATE jiule_wallet.rounds SET state = CASE state WHEN 'open' THEN 'shut' ELSE state END
           WHERE table_id = $1 AND round = $2 RETURNING *""",
        table_id,
        round,
    )
    return None if row is None else stored_round(row)


async def decide(
    connection: Connection, stored: StoredRound, results: Sequence[AreaResult], banker_net: int
) -> None:
    await connection.execute(
        """UPDATE jiule_wallet.rounds SET state = 'decided', results = $2, banker_net = $3
           WHERE id = $1""",
        stored.id,
        results,
        banker_net,
    )


async def finish(
    connection: Connection, stored: StoredRound, winners: Winners, forfeited: int
) -> int:
    """Settles a round that is decided, and marks any other as returned. Returns the time."""
    decided = stored.betting.state is RoundState.DECIDED
    settled_at_ms: int = await connection.fetchval(
        """UPDATE jiule_wallet.rounds
           SET state = $2, banker_net = $3, winner_ids = $4, winner_nets = $5, forfeited = $6,
               settled_at_ms = jiule_wallet.now_ms()
           WHERE id = $1 RETURNING settled_at_ms""",
        stored.id,
        (RoundState.SETTLED if decided else RoundState.RETURNED).value,
        stored.banker_net,
        [player_id for player_id, _ in winners],
        [net for _, net in winners],
        forfeited,
    )
    return settled_at_ms

"""The table service's SQL."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Final

from pydantic import ConfigDict, TypeAdapter

from jiule.rules.areas import winnings
from jiule.runtime.errors import NotFound
from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.outbox import add_events
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import MAX_PAGE
from jiule.table import round as rounds
from jiule.table.driver import LeaseLost
from jiule.table.ownership.store import NEXT_EPOCH
from jiule.table.public import record_of, results_of
from jiule.table.round import Step, Table
from jiule.v1 import events_pb2, game_pb2

SCHEMA: Final = "jiule_table"

# In a list, because pydantic takes no config for a bare dataclass.
_JSON: Final = TypeAdapter(
    list[Table], config=ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")
)


def table_to_json(table: Table) -> str:
    return _JSON.dump_json([table]).decode()[1:-1]


def table_from_json(text: str) -> Table:
    return _JSON.validate_json(f"[{text}]")[0]


async def save(
    connection: Connection, table: Table, epoch: int, version: int, last_version: int = 0
) -> None:
    """`last_version` is one that is known to have been stored. A restored database may lack it."""
    saved = await connection.fetchval(
        """UPDATE jiule_table.tables SET state = $4, version = $3, resting = $5
           WHERE id = $1 AND epoch = $2 AND version < $3 AND version >= $6 RETURNING true""",
        table.id,
        epoch,
        version,
        table_to_json(table),
        table.round.step is Step.REST and table.bank.seating is None,
        last_version,
    )
    if not saved:
        raise LeaseLost
    if table.round.step is Step.REVEAL:
        await _add_finished_round(connection, table)


async def _add_finished_round(connection: Connection, table: Table) -> None:
    record, proof = record_of(table), table.round.proof or ""
    added = await connection.fetchval(
        """INSERT INTO jiule_table.rounds VALUES ($1, $2, $3, $4)
           ON CONFLICT DO NOTHING RETURNING true""",
        table.id,
        record.round,
        record.SerializeToString(),
        proof,
    )
    if added:
        finished = events_pb2.RoundFinished(record=record, proof=proof)
        await _announce(connection, table.id, events_pb2.RoundEvent(finished=finished))


async def load(connection: Connection, table_id: str) -> Table:
    """Locks the table's row."""
    query = "SELECT state FROM jiule_table.tables WHERE id = $1 FOR UPDATE"
    if not (state := await connection.fetchval(query, table_id)):
        raise NotFound(f"no table with the id {table_id} has ever run")
    return table_from_json(state)


async def load_some(connection: Connection, table_ids: Collection[str]) -> dict[str, Table]:
    """Those that have ever run."""
    query = "SELECT id, state FROM jiule_table.tables WHERE id = ANY($1) AND state IS NOT NULL"
    rows = await connection.fetch(query, list(table_ids))
    return {table_id: table_from_json(state) for table_id, state in rows}


async def load_all(connection: Connection) -> list[Table]:
    rows = await connection.fetch("SELECT state FROM jiule_table.tables WHERE state IS NOT NULL")
    return [table_from_json(state) for (state,) in rows]


async def add_heir(connection: Connection, table: Table, heir_id: str) -> None:
    """A new table, which is paused and has a notice if the old one was and had."""
    heir = rounds.new_table(heir_id, table.round.room)
    await connection.execute(
        """INSERT INTO jiule_table.tables (id, state) VALUES ($1, $2)
           ON CONFLICT (id) DO UPDATE SET state = $2 WHERE tables.epoch = 0""",
        heir_id,
        table_to_json(replace(heir, paused=table.paused, notice=table.notice)),
    )


async def retire_table(connection: Connection, table_id: str) -> None:
    """Fences the owner, which then loads the retired state and publishes it."""
    table = await load(connection, table_id)
    if table.retired:
        return
    if (round := table.round).step is Step.SETTLE and round.proof and round.bets:
        # Its cards were shown, and the wallet pays it, so its proof is owed. No winners are known.
        banker_net = -winnings(round.bets.totals, results_of(round.proof))
        await _add_finished_round(connection, rounds.settled(table, banker_net, (), 0))
    await connection.execute(
        f"""UPDATE jiule_table.tables SET state = $2, resting = true, epoch = {NEXT_EPOCH}
            WHERE id = $1""",
        table_id,
        table_to_json(rounds.retired(table)),
    )
    retired = events_pb2.TableRetired(table_id=table_id, last_round=table.round.number)
    await _announce(connection, table_id, events_pb2.RoundEvent(retired=retired))


async def _announce(connection: Connection, table_id: str, event: events_pb2.RoundEvent) -> None:
    await add_events(connection, SCHEMA, [Event(Topic.ROUNDS, table_id, event.SerializeToString())])


async def finished_rounds(
    connection: Connection, table_id: str, before: int, limit: int
) -> list[game_pb2.RoundRecord]:
    rows = await connection.fetch(
        """SELECT record FROM jiule_table.rounds WHERE table_id = $1 AND round < $2
           ORDER BY round DESC LIMIT $3""",
        table_id,
        before,
        limit,
    )
    return [game_pb2.RoundRecord.FromString(row["record"]) for row in rows]


async def proofs(connection: Connection, table_id: str, first: int, last: int) -> list[str]:
    rows = await connection.fetch(
        """SELECT proof FROM jiule_table.rounds WHERE table_id = $1 AND round BETWEEN $2 AND $3
           ORDER BY round LIMIT $4""",
        table_id,
        first,
        last,
        MAX_PAGE,
    )
    return [row["proof"] for row in rows]


async def dropped_through(connection: Connection, table_id: str) -> int:
    query = "SELECT through FROM jiule_table.dropped_rounds WHERE table_id = $1"
    return int(await connection.fetchval(query, table_id) or 0)


async def drop_rounds(connection: Connection, through: Mapping[str, int]) -> None:
    """By table, up to and with that round."""
    await connection.execute("SET LOCAL jiule.archiving = 'on'")
    await connection.executemany(
        """WITH gone AS (DELETE FROM jiule_table.rounds WHERE table_id = $1 AND round <= $2)
           INSERT INTO jiule_table.dropped_rounds AS known VALUES ($1, $2)
           ON CONFLICT (table_id) DO UPDATE SET through = $2 WHERE known.through < $2""",
        through.items(),
    )

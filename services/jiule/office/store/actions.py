"""The SQL of the log of operators' actions."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from jiule.office.operations import OPERATIONS
from jiule.office.operations.staff import ActionSearch
from jiule.office.store.players import CREATED_AT_MS
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import NEWEST
from jiule.v1 import operator_pb2 as pb


async def add(connection: Connection, lines: Sequence[pb.OperatorAction]) -> list[int]:
    """Returns their ids."""
    values = attrgetter("operator", "action", "subject", "detail", "reason", "outcome", "problem")
    rows = await connection.fetchmany(
        """INSERT INTO jiule_office.operator_actions (operator, action, subject, detail, reason,
                                                       outcome, problem)
           VALUES ($1, $2, $3, $4, $5, nullif($6, ''), nullif($7, '')) RETURNING id""",
        list(map(values, lines)),
    )
    return [row["id"] for row in rows]


async def end(connection: Connection, lines: Sequence[pb.OperatorAction]) -> None:
    await connection.executemany(
        """UPDATE jiule_office.operator_actions
           SET subject = $2, outcome = $3, problem = nullif($4, ''), detail = $5 WHERE id = $1""",
        [(one.id, one.subject, one.outcome, one.problem, one.detail) for one in lines],
    )


class Try(NamedTuple):
    """A line that has an idempotency key."""

    action: str
    subject: str
    outcome: str | None
    """None while it runs, or if its office stopped. Empty if a service did not answer."""
    age_seconds: float
    request_hmac: bytes
    sealed_answer: bytes | None


async def lock_tries(connection: Connection, key_sha256: bytes) -> list[Try]:
    """Those that took effect, or may have. No other can begin until this transaction ends."""
    lock = int.from_bytes(key_sha256[:8], signed=True)
    await connection.execute("SELECT pg_advisory_xact_lock($1::bigint)", lock)
    rows = await connection.fetch(
        """SELECT action, subject, outcome, extract(epoch FROM now() - created_at)::float,
                  request_hmac, sealed_answer
           FROM jiule_office.operator_actions
           WHERE key_sha256 = $1 AND coalesce(outcome, '') IN ('', 'done')""",
        key_sha256,
    )
    return [Try(*row) for row in rows]


async def set_key(
    connection: Connection, action_id: int, key_sha256: bytes, request_hmac: bytes
) -> None:
    query = """UPDATE jiule_office.operator_actions SET key_sha256 = $2, request_hmac = $3
               WHERE id = $1"""
    await connection.execute(query, action_id, key_sha256, request_hmac)


async def drop_answers(connection: Connection, seconds: int) -> None:
    """Those that have been kept for so long."""
    await connection.execute(
        """UPDATE jiule_office.operator_actions SET sealed_answer = NULL
           WHERE id IN (SELECT id FROM jiule_office.operator_actions
                        WHERE sealed_answer IS NOT NULL
                          AND created_at < now() - make_interval(secs => $1)
                        FOR UPDATE SKIP LOCKED)""",
        seconds,
    )


async def keep_answer(connection: Connection, action_id: int, sealed: bytes) -> None:
    query = "UPDATE jiule_office.operator_actions SET sealed_answer = $2 WHERE id = $1"
    await connection.execute(query, action_id, sealed)


async def page(connection: Connection, asked: ActionSearch) -> pb.OperatorActionList:
    days = asked.range()
    rows = await connection.fetch(
        f"""SELECT id, operator, action, subject, detail, reason, outcome, problem, {CREATED_AT_MS}
            FROM jiule_office.operator_actions
            WHERE id < $1 AND ($3 = '' OR operator = $3) AND ($4 = '' OR subject = $4)
              AND ($5 = '' OR action = $5) AND ($6 = 'any' OR split_part(outcome, ':', 1) = $6)
              AND ($7::bigint IS NULL OR created_at >= to_timestamp($7 / 1000))
              AND ($8::bigint IS NULL OR created_at < to_timestamp($8 / 1000))
            ORDER BY id DESC LIMIT $2""",
        asked.before or NEWEST,
        asked.limit,
        asked.operator,
        asked.player_id,
        asked.action,
        asked.outcome,
        days.first and days.from_ms,
        days.last and days.to_ms,
    )
    return pb.OperatorActionList(
        actions=[pb.OperatorAction(**row) for row in rows],
        next=rows[-1]["id"] if len(rows) == asked.limit else 0,
    )


async def on_account(
    connection: Connection, player_id: str, before: int, limit: int, within: range
) -> list[pb.OperatorAction]:
    """What staff have done to a player's account, apart from notes and transfers."""
    rows = await connection.fetch(
        f"""SELECT * FROM (
                SELECT id, operator, action, subject, detail, reason, outcome, {CREATED_AT_MS}
                FROM jiule_office.operator_actions
                WHERE subject = $1 AND id < $2 AND coalesce(outcome, '') IN ('', 'done')
                  AND action = ANY($6::text[])) AS done
            WHERE created_at_ms >= $4 AND created_at_ms < $5 ORDER BY id DESC LIMIT $3""",
        player_id,
        before or NEWEST,
        limit,
        within.start,
        within.stop,
        [one.name for one in OPERATIONS if one.on_timeline],
    )
    return [pb.OperatorAction(**row) for row in rows]

"""Moves old rounds' bets, stakes and entries to files, and keeps a summary of them.

A checkpoint for each account keeps the audit whole. A fingerprint of each accepted bet lets a late
copy of it still be answered "accepted".
"""

import gzip
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from jiule.runtime.errors import SetupError
from jiule.runtime.postgres.database import Connection

_MOST_ROUNDS: Final = 500
_MOST_BETS: Final = 200_000

_DETAIL: Final = {
    "round": "rounds WHERE id = ANY($1::bigint[])",
    "bet": "bets WHERE round_id = ANY($1::bigint[])",
    "stake": "stakes WHERE round_id = ANY($1::bigint[])",
    "transfer": "transfers WHERE round_id = ANY($1::bigint[])",
    "entry": """entries WHERE transfer_id IN (
                    SELECT id FROM jiule_wallet.transfers WHERE round_id = ANY($1::bigint[]))""",
}


async def next_batch(connection: Connection, before_ms: int) -> list[int]:
    """Locks the oldest rounds that were settled before the given time."""
    rows = await connection.fetch(
        """SELECT id, bet_count FROM jiule_wallet.rounds WHERE NOT archived AND settled_at_ms < $1
           ORDER BY id LIMIT $2 FOR NO KEY UPDATE""",
        before_ms,
        _MOST_ROUNDS,
    )
    round_ids, bets = [], 0
    for row in rows:
        if bets < _MOST_BETS:
            round_ids.append(row["id"])
            bets += row["bet_count"]
    return round_ids


async def archive(connection: Connection, round_ids: Sequence[int], folder: Path) -> None:
    """The file is on disk before the rows go. A run that is cut short writes it again."""
    path = folder / f"rounds-{round_ids[0]:012}-{round_ids[-1]:012}.jsonl.gz"
    lines = [
        row[0] + "\n"
        for kind, rows in _DETAIL.items()
        for row in await connection.fetch(
            f"""SELECT json_build_object('{kind}', one)::text
                FROM (SELECT * FROM jiule_wallet.{rows}) AS one""",
            round_ids,
        )
    ]
    _write_durably(path, gzip.compress("".join(lines).encode(), 6))
    await connection.execute(
        """INSERT INTO jiule_wallet.archived_bets
           SELECT round_id, array_agg(jiule_wallet.fingerprint(player_id, bet_id, area, amount))
           FROM jiule_wallet.bets WHERE round_id = ANY($1::bigint[]) AND position IS NOT NULL
           GROUP BY round_id""",
        round_ids,
    )
    await connection.execute("SET LOCAL jiule.archiving = 'on'")
    await connection.execute(
        f"""WITH bets AS (DELETE FROM jiule_wallet.{_DETAIL["bet"]}),
                 stakes AS (DELETE FROM jiule_wallet.{_DETAIL["stake"]}),
                 blocks AS (DELETE FROM jiule_wallet.tree_blocks WHERE round_id = ANY($1)),
                 runs AS (DELETE FROM jiule_wallet.runs WHERE round_id = ANY($1)),
                 chunks AS (DELETE FROM jiule_wallet.chunks WHERE round_id = ANY($1)),
                 marked AS (UPDATE jiule_wallet.rounds SET archived = true WHERE id = ANY($1)),
                 gone AS (DELETE FROM jiule_wallet.{_DETAIL["entry"]} RETURNING *)
            INSERT INTO jiule_wallet.checkpoints SELECT account_id, sum(amount) FROM gone GROUP BY 1
            ON CONFLICT (account_id) DO UPDATE SET amount = checkpoints.amount + excluded.amount""",
        round_ids,
    )


def _write_durably(path: Path, data: bytes) -> None:
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        kept = "its rounds stay in the database"
        raise SetupError(f"cannot write {path}: {error.strerror}; {kept}") from None

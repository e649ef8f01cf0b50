"""What the audit finds, and its record, in which an operator can mark a fault as examined."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Final, Literal, NamedTuple, TypeAlias

from jiule.runtime.postgres.database import Connection, Database

ADVICE: Final = "`jiule admin faults` lists the faults, and `examine-fault` records one as examined"

_MOST_OPEN: Final = 1000
_MOST_LINES: Final = 20


class Subject(NamedTuple):
    about: Literal["round", "transfer", "account", "checkpoints"]
    id: str = ""


class Fault(NamedTuple):
    subject: Subject
    words: str
    gist: str = ""
    """What is wrong, if the words have figures that change with play, such as a balance."""

    @property
    def key(self) -> str:
        return self.gist or self.words


class FaultRecord(NamedTuple):
    id: int
    subject: Subject
    keys: frozenset[str]
    is_examined: bool


WasChecked: TypeAlias = Callable[[Subject], bool]


async def standing(connection: Connection) -> list[FaultRecord]:
    """The records of faults that are not known to be gone."""
    rows = await connection.fetch(
        """SELECT id, about, subject, keys, examined_by IS NOT NULL
           FROM jiule_wallet.faults WHERE gone_at_ms IS NULL"""
    )
    return [FaultRecord(row[0], Subject(*row[1:3]), frozenset(row[3]), row[4]) for row in rows]


def unexamined(faults: Iterable[Fault], records: Sequence[FaultRecord]) -> list[Fault]:
    """Examining a fault excuses just that one. Anything else that goes wrong there is news."""
    excused = {(one.subject, key) for one in records if one.is_examined for key in one.keys}
    return [one for one in faults if (one.subject, one.key) not in excused]


async def record(
    database: Database,
    faults: Sequence[Fault],
    records: Sequence[FaultRecord],
    was_checked: WasChecked,
) -> None:
    """`faults` and `records` are of one snapshot. A record that no longer fits is replaced."""
    keys = {(one.subject, one.key) for one in faults}
    open_now: defaultdict[Subject, list[Fault]] = defaultdict(list)
    for fault in unexamined(faults, records):
        open_now[fault.subject].append(fault)
    gone, still_open = [], set()
    for one in records:
        if one.is_examined:
            if was_checked(one.subject) and not any((one.subject, key) in keys for key in one.keys):
                gone.append(one.id)
        elif not was_checked(one.subject) or one.keys == {
            fault.key for fault in open_now.get(one.subject, ())
        }:
            still_open.add(one.subject)
        else:
            gone.append(one.id)
    new = [one for one in open_now if one not in still_open][: max(0, _MOST_OPEN - len(still_open))]
    if not (gone or new):
        return
    async with database.transaction(60) as connection:
        await connection.execute(
            """UPDATE jiule_wallet.faults SET gone_at_ms = jiule_wallet.now_ms()
               WHERE id = ANY($1::bigint[]) AND gone_at_ms IS NULL""",
            gone,
        )
        await connection.executemany(
            """INSERT INTO jiule_wallet.faults (about, subject, keys, words)
               VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING""",
            [(*one, [fault.key for fault in open_now[one]], _words(open_now[one])) for one in new],
        )


def _words(faults: Sequence[Fault]) -> str:
    lines = [one.words for one in faults[:_MOST_LINES]]
    more = len(faults) - len(lines)
    return "\n".join([*lines, *[f"and {more} more"] * bool(more)])

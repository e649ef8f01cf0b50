"""Each `jiule recover` begins an era, in which every table has a new id: `hall-1.rtqr1c0`.

A round number can then start from 1 again without having been dealt before. The first era is 0, and
adds nothing to an id. The table service and the gateway each keep the era in their own schema.
"""

import re
from typing import Final

from jiule.runtime.postgres.database import Connection

_SUFFIX: Final = re.compile(r"\.r([0-9a-z]+)$")
_DIGITS: Final = "0123456789abcdefghijklmnopqrstuvwxyz"


def in_era(table_id: str, era: int) -> str:
    digits = ""
    while era:
        era, digit = divmod(era, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return _SUFFIX.sub("", table_id) + (digits and f".r{digits}")


def era_of(table_id: str) -> int:
    found = _SUFFIX.search(table_id)
    return int(found[1], len(_DIGITS)) if found else 0


async def read(connection: Connection, service: str) -> int:
    return int(await connection.fetchval(f"SELECT era FROM jiule_{service}.installation"))


async def begin(connection: Connection, service: str, era: int) -> None:
    await connection.execute(f"UPDATE jiule_{service}.installation SET era = $1", era)

"""The SQL of finding players by any part of a name.

The index holds every letter of each name, and every two in a row. PostgreSQL's trigrams would need
an extension, and could not find a Chinese given name, which has two characters or one.
"""

import asyncio
import re
import unicodedata
from contextlib import suppress
from itertools import pairwise, product
from typing import Final

import asyncpg
from asyncpg import Record

from jiule.office.store.players import PROFILES, profile_of
from jiule.players.subjects import links
from jiule.rules.players import external_id
from jiule.runtime.postgres.database import Connection, Database
from jiule.runtime.process.logs import Log
from jiule.runtime.process.retried import Retried
from jiule.v1 import operator_pb2 as pb

_WALKED: Final = 3000
_MOST_PIECES: Final = 12
_BUILDING_SECONDS: Final = 6 * 3600
_PLAIN: Final = "jiule_gateway.plain(name, username)"
_KINDS: Final = {"suspended": "suspended", "erased": "erased", "bots": "id > 'bot_' AND id < 'bou'"}
_BEGINS: Final = "name >= $1 AND name < $1 || U&'\\+10FFFF'"


async def find(connection: Connection, query: str, cursor: str, limit: int) -> pb.ProfileList:
    """Exact matches come first, then names that begin with the query, in order, then the others."""
    exact = await _exact(connection, query) if query else []
    after_id, _, after_name = cursor.partition("~")
    begun: list[Record] = []
    if after_id or not cursor:
        begun = await connection.fetch(
            f"{PROFILES} WHERE {_BEGINS} AND (name, id) > ($2, $3) ORDER BY name, id LIMIT $4",
            query,
            after_name,
            after_id,
            limit,
        )
    next_cursor = f"{begun[-1]['id']}~{begun[-1]['name']}" if len(begun) == limit else ""
    others: list[Record] = []
    if query and not next_cursor:
        wanted = limit - len(begun)
        others = await _containing(connection, query, "" if after_id else after_name, wanted)
        next_cursor = f"~{others[-1]['id']}" if len(others) == wanted else ""
    exact_ids = {row["id"] for row in exact}
    rows = [row for row in (*begun, *others) if row["id"] not in exact_ids]
    return pb.ProfileList(
        profiles=map(profile_of, rows if cursor else [*exact, *rows]), cursor=next_cursor
    )


async def find_among(
    connection: Connection, only: str, query: str, after_id: str, limit: int
) -> pb.ProfileList:
    """By id. Each of these kinds of player has an index, and is a small part of them all."""
    exact = [row["id"] for row in await _exact(connection, query)]
    rows = await connection.fetch(
        f"""{PROFILES} WHERE {_KINDS[only]} AND id > $1
            AND (id = ANY($2::text[]) OR {_PLAIN} ~ $3) ORDER BY id LIMIT $4""",
        after_id,
        exact,
        _pattern_of(query),
        limit,
    )
    cursor = rows[-1]["id"] if len(rows) == limit else ""
    return pb.ProfileList(profiles=map(profile_of, rows), cursor=cursor)


async def matching(connection: Connection, query: str, ids: list[str]) -> set[str]:
    """Those of the ids that a search would find."""
    named = await connection.fetchval(
        f"""SELECT array(SELECT id FROM jiule_gateway.players
                         WHERE id = ANY($1::text[]) AND (SELECT {_PLAIN}) ~ $2)""",
        ids,
        _pattern_of(query),
    )
    return {query, *named, *(row["id"] for row in await _exact(connection, query))}.intersection(
        ids
    )


async def _exact(connection: Connection, query: str) -> list[Record]:
    (link,) = await links(connection, [external_id(query)])
    return await connection.fetch(
        f"{PROFILES} WHERE id = ANY($1::text[]) OR username = $2",
        [query, link.player_id],
        query.casefold(),
    )


async def _containing(
    connection: Connection, query: str, after_id: str, limit: int
) -> list[Record]:
    """By id. A common word is met at once by walking the players, and a rare one by the index."""
    letters = list(map(_cases_of, unicodedata.normalize("NFKC", query)))
    pattern = _pattern_of(query)
    matches = f"""id > $2 AND NOT ({_BEGINS}) AND {_PLAIN} ~ $3"""
    ids: list[str] = await connection.fetchval(
        f"""SELECT array(SELECT id FROM (SELECT * FROM jiule_gateway.players WHERE id > $2
                                         ORDER BY id LIMIT {_WALKED}) AS walked
                         WHERE {matches} ORDER BY id LIMIT $4)""",
        query,
        after_id,
        pattern,
        limit,
    )
    if len(ids) < limit:
        pieces = [list(map("".join, product(*two))) for two in pairwise(letters)] or letters
        pieces = pieces[:_MOST_PIECES]
        has_pieces = " AND ".join(
            f"jiule_gateway.pieces_of({_PLAIN}) && ${number}::text[]"
            for number, _ in enumerate(pieces, 5)
        )
        await connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '32MB'")
        ids = await connection.fetchval(
            f"""SELECT array(SELECT id FROM (SELECT * FROM jiule_gateway.players
                                             WHERE {has_pieces} OFFSET 0) AS found
                             WHERE {matches} ORDER BY id LIMIT $4)""",
            query,
            after_id,
            pattern,
            limit,
            *pieces,
        )
    return await connection.fetch(f"{PROFILES} WHERE id = ANY($1::text[]) ORDER BY id", ids)


def _pattern_of(query: str) -> str:
    letters = map(_cases_of, unicodedata.normalize("NFKC", query))
    return "".join(f"({'|'.join(map(re.escape, cases))})" for cases in letters)


def _cases_of(letter: str) -> list[str]:
    """The index has Latin letters in lower case. Others are as they were typed."""
    if letter.isascii():
        return [letter.lower()]
    cases = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
    return sorted({one.lower() if one.isascii() else one for one in cases if len(one) == 1})


async def build_index(database: Database, log: Log, retried: Retried) -> None:
    """The migration leaves it out if there are many players, since it would hold up signing in."""
    while True:
        # Another replica may be doing the same.
        with retried, suppress(asyncpg.UniqueViolationError, asyncpg.UndefinedObjectError):
            async with database.statements(_BUILDING_SECONDS) as connection:
                valid = await connection.fetchval(
                    """SELECT indisvalid FROM pg_index
                       WHERE indexrelid = to_regclass('jiule_gateway.players_by_piece')"""
                )
                if valid:
                    return
                if not await connection.fetchval(
                    """SELECT true FROM pg_stat_progress_create_index
                       WHERE relid = 'jiule_gateway.players'::regclass"""
                ):
                    log.info("building the index of names")
                    if valid is False:
                        await connection.execute(
                            "DROP INDEX CONCURRENTLY IF EXISTS jiule_gateway.players_by_piece"
                        )
                    await connection.execute(
                        f"""CREATE INDEX CONCURRENTLY IF NOT EXISTS players_by_piece
                            ON jiule_gateway.players USING gin (jiule_gateway.pieces_of({_PLAIN}))
                            WITH (gin_pending_list_limit = 256)"""
                    )
        await asyncio.sleep(5)

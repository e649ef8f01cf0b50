"""The SQL of the lists of bets, and of a round's results."""

from typing import Final

from asyncpg import Record

from jiule.books.packs import horizon
from jiule.books.results import RESULTS, settled_of
from jiule.books.rounds import detailed_round
from jiule.office.store import refusals
from jiule.rules.accounts import FORFEITS
from jiule.rules.areas import NO_STAKES
from jiule.rules.refusals import Refusal
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.runtime.postgres.paging import MAX_PAGE, NEWEST, read_cursor
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2

_BET: Final = "round_id, player_id, bet_id, area, amount, judged_at_ms, refusal"


def judged_of(row: Record) -> pb.ListBetsResponse.Judged:
    refusal = row["refusal"] and Refusal[row["refusal"]]
    return pb.ListBetsResponse.Judged(
        player_id=row["player_id"],
        bet=game_pb2.Bet(**{key: row[key] for key in game_pb2.Bet.DESCRIPTOR.fields_by_name}),
        refusal=REFUSALS[refusal] if refusal else game_pb2.REFUSAL_UNSPECIFIED,
        judged_at_ms=row["judged_at_ms"],
    )


async def page(
    connection: Connection, of: str | tuple[str, int], cursor: str = "", limit: int = MAX_PAGE
) -> pb.ListBetsResponse:
    """Of one player, newest round first, or of one table's round."""
    round_id, player_id, bet_id = read_cursor(
        cursor or f"{NEWEST // 10}~~", r"([0-9]{1,18})~([!-}]*)~((?:[0-9a-f]{2})*)"
    )
    if isinstance(of, str):
        in_time = f"""SELECT bets.* FROM jiule_wallet.stakes, LATERAL (
                          SELECT {_BET} FROM jiule_wallet.bets
                          WHERE round_id = stakes.round_id AND player_id = $2
                            AND (round_id < $1 OR bet_id > $3) ORDER BY bet_id LIMIT $4) AS bets
                      WHERE stakes.player_id = $2 AND stakes.round_id <= $1
                      ORDER BY stakes.round_id DESC, bet_id"""
        late = "player_id = $2 AND (round_id < $1 OR round_id = $1 AND bet_id > $3)"
        arguments = int(round_id), of
    else:
        late = "round_id = $1 AND (player_id, bet_id) > ($2, $3)"
        in_time = f"""SELECT {_BET} FROM jiule_wallet.bets WHERE {late}
                      ORDER BY player_id, bet_id"""
        arguments = await detailed_round(connection, *of), player_id
    # A late copy of a bet that has a verdict says nothing new.
    rows = await connection.fetch(
        f"""SELECT page.*, table_id, round
            FROM (({in_time} LIMIT $4) UNION ALL
                  (SELECT {_BET} FROM jiule_wallet.late_bets AS late WHERE {late}
                   AND NOT EXISTS (SELECT FROM jiule_wallet.bets WHERE (round_id, player_id, bet_id)
                                   = (late.round_id, late.player_id, late.bet_id) OFFSET 0)
                   ORDER BY round_id DESC, player_id, bet_id LIMIT $4)) AS page
            JOIN jiule_wallet.rounds ON id = round_id
            ORDER BY round_id DESC, player_id, bet_id LIMIT $4""",
        *arguments,
        bytes.fromhex(bet_id),
        limit,
    )
    response = pb.ListBetsResponse()
    if isinstance(of, str) and (until_ms := (await horizon(connection)).booked_at_ms):
        response.archived_until_ms = until_ms
    response.bets.extend(map(judged_of, rows))
    await refusals.add_figures(connection, response.bets)
    if len(rows) == limit:
        last = rows[-1]
        response.cursor = f"{last['round_id']}~{last['player_id']}~{last['bet_id'].hex()}"
    return response


async def round_results(
    connection: Connection, table_id: str, round: int, cursor: str, limit: int
) -> pb.ListRoundResultsResponse:
    round_id = await detailed_round(connection, table_id, round)
    rows = await connection.fetch(
        f"{RESULTS} AND round_id = $1 AND player_id > $2 ORDER BY player_id LIMIT $3",
        round_id,
        *read_cursor(cursor, "([!-~]*)"),
        limit,
    )
    response = pb.ListRoundResultsResponse(results=map(settled_of, rows))
    if len(rows) == limit:
        response.cursor = rows[-1]["player_id"]
        return response
    query = """SELECT table_id, round, forfeited AS net, settled_at_ms
               FROM jiule_wallet.rounds WHERE id = $1"""
    if (forfeits := await fetch_one(connection, query, round_id))["net"]:
        response.results.add(player_id=FORFEITS, stakes=NO_STAKES, **forfeits)
    return response

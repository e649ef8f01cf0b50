"""The SQL of what operators look up: a player's standing, a round's bets, and the totals."""

from typing import Final

from jiule.runtime.errors import NotFound
from jiule.runtime.postgres.database import Connection
from jiule.runtime.postgres.paging import MAX_PAGE, NEWEST, page_size, read_cursor
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2
from jiule.wallet.store.bets import refusal_named
from jiule.wallet.store.history import RESULTS, account, settled_of

_RELEASED: Final = (
    "(SELECT coalesce(sum(released), 0) FROM jiule_wallet.chunks WHERE round_id = id)"
)
_STAKED: Final = "(SELECT sum(total) FROM unnest(totals) AS total)"


async def standing(connection: Connection, player_id: str) -> pb.GetStandingResponse:
    response = pb.GetStandingResponse(balance=(await account(connection, player_id)).balance)
    for row in await connection.fetch(
        """SELECT table_id, round, player_id = banker_id AS frozen,
                  CASE WHEN player_id = banker_id THEN frozen
                       ELSE shun + tian + dao + bridge + shun_corner + dao_corner END AS amount
           FROM jiule_wallet.parts
           WHERE settled_at_ms IS NULL AND paid_at_ms IS NULL AND player_id = $1""",
        player_id,
    ):
        response.holds.add(**row)
    run_from = await connection.fetch(
        f"{RESULTS} AND player_id = $1 AND ran_away ORDER BY round_id DESC LIMIT $2",
        player_id,
        MAX_PAGE,
    )
    response.forced_exits.extend(map(settled_of, run_from))
    return response


async def bets(connection: Connection, request: pb.ListBetsRequest) -> pb.ListBetsResponse:
    limit = page_size(request.limit)
    round_id, player_id, bet_id = read_cursor(
        request.cursor or f"{NEWEST // 10}~~", r"([0-9]{1,18})~([!-}]*)~((?:[0-9a-f]{2})*)"
    )
    if request.player_id:
        query = """SELECT bets.* FROM jiule_wallet.stakes, LATERAL (
                       SELECT * FROM jiule_wallet.bets
                       WHERE round_id = stakes.round_id AND player_id = $2
                         AND (round_id < $1 OR bet_id > $3) ORDER BY bet_id LIMIT $4) AS bets
                   WHERE stakes.player_id = $2 AND stakes.round_id <= $1
                   ORDER BY stakes.round_id DESC, bet_id LIMIT $4"""
        arguments = int(round_id), request.player_id
    else:
        query = """SELECT * FROM jiule_wallet.bets
                   WHERE round_id = $1 AND (player_id, bet_id) > ($2, $3)
                   ORDER BY player_id, bet_id LIMIT $4"""
        arguments = await _detailed_round(connection, request.table_id, request.round), player_id
    rows = await connection.fetch(
        f"""SELECT page.*, table_id, round
            FROM ({query}) AS page JOIN jiule_wallet.rounds ON id = round_id
            ORDER BY round_id DESC, player_id, bet_id""",
        *arguments,
        bytes.fromhex(bet_id),
        limit,
    )
    response = pb.ListBetsResponse()
    for row in rows:
        refusal = refusal_named(row["refusal"], row["later_refusal"])
        response.bets.add(
            player_id=row["player_id"],
            bet=game_pb2.Bet(**{key: row[key] for key in game_pb2.Bet.DESCRIPTOR.fields_by_name}),
            refusal=REFUSALS[refusal] if refusal else None,
        )
    if len(rows) == limit:
        last = rows[-1]
        response.cursor = f"{last['round_id']}~{last['player_id']}~{last['bet_id'].hex()}"
    return response


async def round_results(
    connection: Connection, request: pb.ListRoundResultsRequest
) -> pb.ListRoundResultsResponse:
    limit = page_size(request.limit)
    rows = await connection.fetch(
        f"{RESULTS} AND round_id = $1 AND player_id > $2 ORDER BY player_id LIMIT $3",
        await _detailed_round(connection, request.table_id, request.round),
        *read_cursor(request.cursor, "([!-~]*)"),
        limit,
    )
    return pb.ListRoundResultsResponse(
        results=map(settled_of, rows),
        cursor=rows[-1]["player_id"] if len(rows) == limit else "",
    )


async def periods(
    connection: Connection, from_ms: int, period_ms: int
) -> list[pb.GetTotalsResponse.Period]:
    rows = await connection.fetch(
        f"""SELECT split_part(table_id, '.', 1) AS room_id,
                   closes_at_ms - (closes_at_ms - $1) % $2 AS starts_at_ms,
                   count(*) AS rounds, sum(bet_count)::bigint AS bets,
                   {_sum(_STAKED)} AS staked, {_sum("banker_net")} AS banker_net,
                   {_sum("CASE WHEN banker_id LIKE 'house:%' THEN banker_net END")} AS house_net,
                   {_sum("forfeited")} AS forfeited
            FROM jiule_wallet.rounds WHERE closes_at_ms >= $1 AND state = 'settled'
            GROUP BY 1, 2 ORDER BY 2, 1""",
        from_ms,
        period_ms,
    )
    return [pb.GetTotalsResponse.Period(**row) for row in rows]


async def coins(connection: Connection) -> list[pb.GetTotalsResponse.Coins]:
    rows = await connection.fetch(
        f"""SELECT split_part(table_id, '.', 1) AS room_id, {_sum("staked")} AS staked,
                   {_sum("frozen")} AS frozen, {_sum("house")} AS house_balance
            FROM (SELECT table_id, {_STAKED} - {_RELEASED} AS staked,
                         frozen, 0 AS house
                  FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL
                  UNION ALL
                  SELECT substr(id, 7), 0, 0, balance FROM jiule_wallet.accounts
                  WHERE id > 'house:' AND id < 'house;') AS parts
            GROUP BY 1 ORDER BY 1"""
    )
    return [pb.GetTotalsResponse.Coins(**row) for row in rows]


def _sum(column: str) -> str:
    """Each term fits 53 bits, but thousands of them need not fit 63."""
    return f"greatest(-{NEWEST}, least({NEWEST}, coalesce(sum({column}), 0)))::bigint"


async def _detailed_round(connection: Connection, table_id: str, round: int) -> int:
    row = await connection.fetchrow(
        "SELECT id, archived FROM jiule_wallet.rounds WHERE table_id = $1 AND round = $2",
        table_id,
        round,
    )
    if row is None or row["archived"]:
        raise NotFound("that round's detail is archived" if row else "there is no such round")
    return int(row["id"])

"""The SQL of what operators look up: a player's standing, a round's bets, and the totals."""

from typing import Final

from asyncpg import Record

from jiule.rules.accounts import FORFEITS
from jiule.rules.areas import NO_STAKES
from jiule.rules.refusals import Refusal
from jiule.runtime.postgres.database import Connection, fetch_one
from jiule.runtime.postgres.paging import MAX_PAGE, NEWEST, page_size, read_cursor
from jiule.runtime.rpc.wire import REFUSALS
from jiule.v1 import books_pb2 as pb
from jiule.v1 import game_pb2
from jiule.wallet.store import limits, refusals
from jiule.wallet.store.history import RESULTS, account, detailed_round, settled_of
from jiule.wallet.store.packs import horizon
from jiule.wallet.store.rounds import now_ms
from jiule.wallet.wire import limits_to_wire

_RELEASED: Final = (
    "(SELECT coalesce(sum(released), 0) FROM jiule_wallet.chunks WHERE round_id = id)"
)
_STAKED: Final = "(SELECT sum(total) FROM unnest(totals) AS total)"
_BET: Final = "round_id, player_id, bet_id, area, amount, judged_at_ms, refusal"

SUMMED: Final = "rounds", "bets", "staked", "banker_net", "house_net", "forfeited"
ROUND_TOTALS: Final = f"""
    closes_at_ms AS at_ms, jiule_wallet.room_of(table_id) AS room_id, 1 AS rounds,
    bet_count AS bets,
    {_STAKED} AS staked, banker_net,
    CASE WHEN banker_id LIKE 'house:%' THEN banker_net ELSE 0 END AS house_net, forfeited"""
"""A settled round's part in the totals."""


async def standing(connection: Connection, player_id: str) -> pb.GetStandingResponse:
    response = pb.GetStandingResponse(balance=(await account(connection, player_id)).balance)
    if until_ms := (await horizon(connection)).booked_at_ms:
        response.archived_until_ms = until_ms
    if own := await limits.of(connection, player_id):
        response.limits.CopyFrom(limits_to_wire(own, await now_ms(connection)))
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


def judged_of(row: Record) -> pb.ListBetsResponse.Judged:
    refusal = row["refusal"] and Refusal[row["refusal"]]
    return pb.ListBetsResponse.Judged(
        player_id=row["player_id"],
        bet=game_pb2.Bet(**{key: row[key] for key in game_pb2.Bet.DESCRIPTOR.fields_by_name}),
        refusal=REFUSALS[refusal] if refusal else game_pb2.REFUSAL_UNSPECIFIED,
        judged_at_ms=row["judged_at_ms"],
    )


async def bets(connection: Connection, request: pb.ListBetsRequest) -> pb.ListBetsResponse:
    limit = page_size(request.limit)
    round_id, player_id, bet_id = read_cursor(
        request.cursor or f"{NEWEST // 10}~~", r"([0-9]{1,18})~([!-}]*)~((?:[0-9a-f]{2})*)"
    )
    if request.player_id:
        in_time = f"""SELECT bets.* FROM jiule_wallet.stakes, LATERAL (
                          SELECT {_BET} FROM jiule_wallet.bets
                          WHERE round_id = stakes.round_id AND player_id = $2
                            AND (round_id < $1 OR bet_id > $3) ORDER BY bet_id LIMIT $4) AS bets
                      WHERE stakes.player_id = $2 AND stakes.round_id <= $1
                      ORDER BY stakes.round_id DESC, bet_id"""
        late = "player_id = $2 AND (round_id < $1 OR round_id = $1 AND bet_id > $3)"
        arguments = int(round_id), request.player_id
    else:
        late = "round_id = $1 AND (player_id, bet_id) > ($2, $3)"
        in_time = f"""SELECT {_BET} FROM jiule_wallet.bets WHERE {late}
                      ORDER BY player_id, bet_id"""
        arguments = await detailed_round(connection, request.table_id, request.round), player_id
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
    if request.player_id and (until_ms := (await horizon(connection)).booked_at_ms):
        response.archived_until_ms = until_ms
    response.bets.extend(map(judged_of, rows))
    await refusals.add_figures(connection, response.bets)
    if len(rows) == limit:
        last = rows[-1]
        response.cursor = f"{last['round_id']}~{last['player_id']}~{last['bet_id'].hex()}"
    return response


async def round_results(
    connection: Connection, request: pb.ListRoundResultsRequest
) -> pb.ListRoundResultsResponse:
    limit = page_size(request.limit)
    round_id = await detailed_round(connection, request.table_id, request.round)
    rows = await connection.fetch(
        f"{RESULTS} AND round_id = $1 AND player_id > $2 ORDER BY player_id LIMIT $3",
        round_id,
        *read_cursor(request.cursor, "([!-~]*)"),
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


async def periods(
    connection: Connection, request: pb.GetTotalsRequest
) -> list[pb.GetTotalsResponse.Period]:
    start, within = "at_ms - (at_ms - $1) % $2", "at_ms >= $1"
    arguments: tuple[object, ...] = request.from_ms, max(1, request.period_ms)
    if bounds := list(request.bounds_ms):
        start, within = "($3::bigint[])[width_bucket(at_ms, $3)]", "at_ms >= $1 AND at_ms < $2"
        arguments = bounds[0], bounds[-1], bounds
    sums = ", ".join(f"{bounded_sum(name)} AS {name}" for name in SUMMED)
    rows = await connection.fetch(
        f"""SELECT room_id, {start} AS starts_at_ms, {sums}
            FROM (SELECT {ROUND_TOTALS} FROM jiule_wallet.rounds WHERE state = 'settled'
                  UNION ALL SELECT * FROM jiule_wallet.dropped_totals) AS parts
            WHERE {within} GROUP BY 1, 2 ORDER BY 2, 1""",
        *arguments,
    )
    return [pb.GetTotalsResponse.Period(**row) for row in rows]


async def coins(connection: Connection) -> list[pb.GetTotalsResponse.Coins]:
    rows = await connection.fetch(
        f"""SELECT jiule_wallet.room_of(table_id) AS room_id, {bounded_sum("staked")} AS staked,
                   {bounded_sum("frozen")} AS frozen, {bounded_sum("house")} AS house_balance
            FROM (SELECT table_id, {_STAKED} - {_RELEASED} AS staked,
                         frozen, 0 AS house
                  FROM jiule_wallet.rounds WHERE settled_at_ms IS NULL
                  UNION ALL
                  SELECT substr(id, 7), 0, 0, balance FROM jiule_wallet.accounts
                  WHERE id > 'house:' AND id < 'house;') AS parts
            GROUP BY 1 ORDER BY 1"""
    )
    return [pb.GetTotalsResponse.Coins(**row) for row in rows]


def bounded_sum(column: str) -> str:
    """Each term fits 53 bits, but thousands of them need not fit 63."""
    return f"greatest(-{NEWEST}, least({NEWEST}, coalesce(sum({column}), 0)))::bigint"

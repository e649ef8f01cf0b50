"""Reads and changes one player's own limits."""

from dataclasses import replace
from datetime import tzinfo

from jiule.books.rounds import database_ms
from jiule.rules.days import day_around
from jiule.runtime.postgres.database import Connection
from jiule.v1 import game_pb2, wallet_pb2
from jiule.wallet import ledger, store
from jiule.wallet.limits import own_limits
from jiule.wallet.limits.own_limits import Limits
from jiule.wallet.wire import limits_to_wire


async def read(connection: Connection, player_id: str) -> game_pb2.OwnLimits:
    stored = await store.limits.of(connection, player_id)
    now_ms = await database_ms(connection)
    return limits_to_wire(stored, now_ms) if stored else game_pb2.OwnLimits()


async def change(
    connection: Connection, request: wallet_pb2.SetLimitsRequest, zone: tzinfo
) -> game_pb2.OwnLimits:
    player_id = request.player_id
    # Writing the account makes a batch of bets that read the old limits start again.
    account = await ledger.lock_players_account(connection, player_id)
    await store.accounts.save(connection, {player_id: account})
    now_ms = await database_ms(connection)
    if (limits := await store.limits.of(connection, player_id)) is None:
        today = day_around(now_ms, zone)
        limits = Limits(
            today.stop, await store.limits.net_since(connection, player_id, today.start)
        )
    if request.HasField("loss_limit"):
        limits = own_limits.with_loss_limit(limits, request.loss_limit or None, now_ms)
    if request.HasField("break_minutes"):
        limits = own_limits.with_break(limits, request.break_minutes, now_ms)
    if request.HasField("reminder_minutes"):
        limits = replace(limits, reminder_minutes=request.reminder_minutes or None)
    await store.limits.save(connection, player_id, limits)
    return limits_to_wire(limits, now_ms)

"""Bots that bet and bank. They are ordinary clients, and the server labels them as bots."""

import asyncio
import random

from jiule.client.client import Client
from jiule.v1 import game_pb2


async def play_for_ever(client: Client, table_id: str, *, banks: bool) -> None:
    state = await client.join(table_id)
    round = state.round - 1
    while True:
        state = await client.wait_for_phase(table_id, game_pb2.PHASE_BETTING, round)
        round = state.round
        if banks:
            await _tend_the_bank(client, state)
        if state.HasField("banker") and state.banker.player_id != client.player_id:
            await _bet(client, state)


async def _tend_the_bank(client: Client, state: game_pb2.TableState) -> None:
    """A bot takes an empty seat, and never keeps a person waiting for it."""
    people_wait = any(one.kind == game_pb2.PLAYER_KIND_PERSON for one in state.queue)
    vacant = state.banker.kind not in (game_pb2.PLAYER_KIND_PERSON, game_pb2.PLAYER_KIND_BOT)
    if state.banker.player_id == client.player_id:
        if people_wait:
            await client.step_down(state.table_id, after_round=True)
    elif vacant and not state.queue:
        await client.apply_to_bank(state.table_id)


async def _bet(client: Client, state: game_pb2.TableState) -> None:
    room, bets = state.room, random.randint(1, 4)
    for _ in range(bets):
        left_ms = max(0, state.closes_at_ms - client.server_time_ms())
        await asyncio.sleep(random.uniform(0, left_ms / 1000 / (bets + 1)))
        amount = room.minimum_bet * random.choice((1, 5, 10, 50, 100, 500, 1000))
        amount = max(room.minimum_bet, min(amount, room.player_limit // 4))
        area = random.choices(game_pb2.Area.values()[1:], weights=(3, 3, 3, 1, 1, 1))[0]
        await client.bet(state.table_id, state.round, area, amount)

"""`jiule check`, which is also the chart's test."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

import typer

from jiule.cli.options import Config, Url, gateway_url, run
from jiule.fairness.checks import faults_of
from jiule.fairness.proof import read_proof
from jiule.rules.areas import judge
from jiule.runtime.errors import SetupError
from jiule.runtime.settings.file import load_settings
from jiule.v1 import game_pb2 as pb


def check(
    url: Url = None,
    seconds: Annotated[float, typer.Option(min=1, help="How long to wait.")] = 150,
    config: Config = None,
) -> None:
    """Play one round as a bot, or watch one if guests cannot bet, and verify its proof."""
    chain = load_settings(config).beacon.chain.to_chain()
    try:
        fields, keys, net = run(asyncio.wait_for(_one_round(gateway_url(url)), seconds))
    except TimeoutError:
        raise SetupError(f"no round was finished within {seconds:.0f} s") from None
    proof = read_proof(fields)
    terms, faults = proof.commitment.terms, list(faults_of(proof, chain))
    if proof.commitment.dealer_key.hex() not in keys:
        faults.append("dealer key: it is not published")
    if net is not None and (net > 0) != (judge(proof.deal.hands, terms.ace_points)[0] > 0):
        faults.append("result: it does not follow from the cards")
    part = "watched" if net is None else "played"
    print(f"{part} {terms.table_id} round {terms.round}:", "; ".join(faults) or "its proof holds")
    raise typer.Exit(bool(faults))


async def _one_round(url: str) -> tuple[Any, list[str], int | None]:
    import aiohttp

    from jiule.client.web import WebError, request

    async with aiohttp.ClientSession() as http:

        async def once_there(path: str) -> Any:
            while True:
                with suppress(WebError):
                    return await request(http, "GET", url + path)
                await asyncio.sleep(0.5)

        running: list[Any] = []
        while not running:
            tables = (await once_there("/v1/tables"))["tables"]
            running = [table for table in tables if table["commitment"]]
            await asyncio.sleep(0.2)
        table_id, round, net = running[0]["tableId"], int(running[0]["round"]) + 1, None
        with suppress(WebError):
            round, net = await _bet(url, table_id)
        proof = await once_there(f"/v1/tables/{table_id}/rounds/{round}/proof")
        return proof, (await once_there("/v1/dealer/keys"))["keys"], net


async def _bet(url: str, table_id: str) -> tuple[int, int | None]:
    from jiule.client import Client

    async with await Client.guest(url, "check", bot=True) as bot:
        state = await bot.wait_for_phase(
            table_id, pb.PHASE_BETTING, (await bot.join(table_id)).round
        )
        if (await bot.bet(table_id, state.round, pb.AREA_SHUN, state.room.minimum_bet)).refusal:
            return state.round, None
        return state.round, (await bot.wait_for_result(table_id, state.round)).net

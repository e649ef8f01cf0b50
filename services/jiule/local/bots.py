"""The bots of `jiule up`. They keep their accounts from one run to the next."""

import asyncio
from typing import Final

from jiule.client import Client, Refused, WebError
from jiule.client.bots import play_for_ever
from jiule.local.data_folder import DataFolder
from jiule.runtime.process.logs import Log
from jiule.v1 import play_pb2

_NAMES: Final = ("阿福", "小满", "老九", "春桃", "大力", "青松", "来喜", "金宝", "冬梅", "顺子")


async def run_bots(url: str, table_ids: list[str], count: int, data: DataFolder, log: Log) -> None:
    kept = data.read("bots.json")
    async with asyncio.TaskGroup() as group:
        for number in range(count):
            if str(number) not in kept:
                series, place = divmod(number, len(_NAMES))
                try:
                    client = await Client.guest(url, f"{_NAMES[place]}{series or ''}", bot=True)
                except WebError as error:
                    log.warning("no bots", cause=str(error))
                    break
                kept[str(number)] = client.session.refresh_token
                data.write("bots.json", kept)
            session = play_pb2.Session(refresh_token=kept[str(number)])
            seat, table = divmod(number, len(table_ids))
            group.create_task(_play(Client(url, session), table_ids[table], seat % 3 == 1, log))


async def _play(client: Client, table_id: str, banks: bool, log: Log) -> None:
    try:
        async with client:
            await play_for_ever(client, table_id, banks=banks)
    except Refused as error:
        log.warning("a bot stopped", cause=str(error))

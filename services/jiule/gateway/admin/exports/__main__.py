"""The process that makes exports, at a low priority and with connections of its own.

Its gateway writes the settings and a key to its standard input, and reads its port from its
standard output. It serves only that gateway, and ends with it.
"""

import asyncio
import hmac
import json
import os
import sys
from dataclasses import replace
from functools import partial
from typing import Any, Final

import uvloop
from aiohttp import web

from jiule.gateway.admin.exports import dossier, files, sheets
from jiule.gateway.admin.exports.contents import Contents
from jiule.gateway.admin.exports.progress import Progress
from jiule.gateway.admin.operations import OPERATIONS, Operation
from jiule.gateway.admin.parameters.players import OnePlayer
from jiule.gateway.peers import Peers
from jiule.gateway.web.parameters import bearer_of
from jiule.gateway.web.problems import Problem, as_problems
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import staff_pool
from jiule.runtime.process.http import serve_http
from jiule.runtime.process.logs import configure_logs
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets

_NICENESS: Final = 15
_WRITERS: Final = {"csv": sheets.write_csv, "xlsx": sheets.write_xlsx}


async def _export(
    key: str, database: Database, peers: Peers, operation: Operation, request: web.Request
) -> web.StreamResponse:
    if not hmac.compare_digest(bearer_of(request), key):
        raise Problem(401, "only its gateway may ask")
    asked = operation.parameters.read(await request.json())
    what, extension = operation.path.rpartition("/")[2].split(".")
    if isinstance(asked, OnePlayer):
        parts = files.paced(dossier.Dossier(database, peers, asked.player_id).text(), request)
        name, write = f"jiule-player_{asked.player_id}", partial(dossier.write, parts)
    else:
        sheet: sheets.Sheet = getattr(Contents(database, peers), what)(asked)
        pages = Progress(database).counted(sheet.pages, request.query["progress"])
        sheet = replace(sheet, pages=files.paced(pages, request))
        name, write = sheet.name, partial(_WRITERS[extension], sheet)
    return await files.send(request, name, extension, write)


async def _serve(job: dict[str, Any], lifetime: Lifetime) -> None:
    settings, secrets = Settings.model_validate(job["settings"]), Secrets(job["secrets"])
    service = Service("gateway", settings, secrets, Addresses("", ""), lifetime)
    async with service.stack:
        export = partial(_export, job["key"], staff_pool(service), Peers(service))
        app = web.Application(middlewares=[as_problems(service.log)])
        exports = (one for one in OPERATIONS if one.response is None)
        app.add_routes(web.post(f"/{one.name}", partial(export, one)) for one in exports)
        print(await serve_http(service, app, "127.0.0.1:0"), flush=True)
        # From here on it is the log, which goes where the gateway's errors do.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        # Its input ends when the gateway does, even if that was killed.
        asyncio.get_running_loop().add_reader(sys.stdin.fileno(), lifetime.stopping.set)
        await lifetime.stopping.wait()


async def _main() -> None:
    job, lifetime = json.loads(sys.stdin.readline()), Lifetime()
    lifetime.stop_on_signals()
    await lifetime.run(_serve(job, lifetime))


if __name__ == "__main__":
    os.nice(_NICENESS)
    configure_logs("warning")
    uvloop.run(_main())

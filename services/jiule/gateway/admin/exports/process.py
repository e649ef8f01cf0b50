"""Starts the process that makes exports when one is first wanted, and relays its answers."""

import asyncio
import json
import re
import secrets
import sys
from contextlib import suppress
from typing import Final

import aiohttp
from aiohttp import web

from jiule.gateway.admin.credentials import Credentials
from jiule.gateway.admin.operations import Operation
from jiule.gateway.admin.parameters.base import Parameters
from jiule.gateway.web.problems import Problem
from jiule.runtime.errors import Unavailable
from jiule.runtime.process.service import Service, cancel
from jiule.runtime.rpc.replicas import fallback_name
from jiule.runtime.settings.secrets import link_secret

_PROGRESS: Final = "Jiule-Progress-Key"
_RELAYED: Final = "Content-Type", "Content-Length", "Content-Disposition"


class Exporter:
    def __init__(self, service: Service, credentials: Credentials) -> None:
        self._service = service
        self._credentials = credentials
        self._key = secrets.token_hex(32)
        self._starting = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._url = ""
        service.stack.push_async_callback(self._stop)

    async def send(
        self, request: web.Request, operation: Operation, asked: Parameters
    ) -> web.StreamResponse:
        relaying = asyncio.create_task(self._relay(request, operation, asked))
        try:
            # Hanging up is how the other process learns that nobody is waiting.
            while not (await asyncio.wait([relaying], timeout=0.5))[0]:
                if request.transport is None:
                    raise ConnectionResetError
            return relaying.result()
        except aiohttp.ClientError as error:
            raise Unavailable(f"the exporting process: {error}") from None
        finally:
            await cancel(relaying)

    async def _relay(
        self, request: web.Request, operation: Operation, asked: Parameters
    ) -> web.StreamResponse:
        if not re.fullmatch("[A-Za-z0-9_-]{0,64}", key := request.headers.get(_PROGRESS, "")):
            raise Problem(422, f"{_PROGRESS} should be up to 64 Latin letters, digits, - or _")
        url = f"{await self._started()}/{operation.name}?progress={key}"
        fields = asked.model_dump(by_alias=True, exclude_unset=True)
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as http,
            http.post(url, json=fields, headers={"Authorization": f"Bearer {self._key}"}) as made,
        ):
            if not made.ok:
                raise Problem.from_response(await made.json(), made.headers)
            # Making it may have taken minutes.
            await self._credentials.must_be_active(request)
            response = web.StreamResponse(headers={name: made.headers[name] for name in _RELAYED})
            await response.prepare(request)
            async for part in made.content.iter_any():
                await response.write(part)
                await asyncio.sleep(0.001)
        return response

    async def _started(self) -> str:
        async with self._starting:
            if self._process is None or self._process.returncode is not None or not self._url:
                await self._stop()
                self._url = await self._start()
        return self._url

    async def _start(self) -> str:
        pipe, own = asyncio.subprocess.PIPE, self._service.secrets
        process = self._process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "jiule.gateway.admin.exports", stdin=pipe, stdout=pipe
        )
        assert process.stdin
        assert process.stdout
        peers = "wallet", "dealer", "table"
        names = [*(link_secret("gateway", peer) for peer in peers), *map(fallback_name, peers)]
        handed = {name: own.find(name) or "" for name in names}
        handed["JIULE_DATABASE_URL"] = own.database_url("gateway")
        settings = self._service.settings.model_dump(exclude_unset=True)
        job = {"settings": settings, "secrets": handed, "key": self._key}
        process.stdin.write(json.dumps(job).encode() + b"\n")
        if not (port := (await process.stdout.readline()).strip()).isdigit():
            raise Unavailable("the exporting process did not start")
        return f"http://127.0.0.1:{port.decode()}"

    async def _stop(self) -> None:
        self._url = ""
        if process := self._process:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()

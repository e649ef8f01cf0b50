"""Runs a service in a process of its own."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import aiohttp

from jiule.local.children import Child, free_port


class ServiceProcess:
    """`jiule serve`, on ports that stay the same when it is started again."""

    def __init__(self, name: str, listen: str | None = None) -> None:
        self.name = name
        self.address = listen or f"127.0.0.1:{free_port()}"
        self.ops = f"127.0.0.1:{free_port()}"
        self.program = [sys.executable, "-P", "-m", "jiule"]
        self.child: Child | None = None

    async def start(
        self,
        config: Path,
        environment: Mapping[str, str],
        *arguments: str,
        log: Path | None = None,
        pid_file: Path | None = None,
    ) -> None:
        command = [*self.program, "serve", self.name, "--config", str(config)]
        command += ["--listen", self.address, "--ops", self.ops, *arguments]
        self.child = Child(command, environment=environment, log=log, pid_file=pid_file)

    async def until_ready(self) -> None:
        assert self.child is not None
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(2)) as http:
            while self.child.running:
                with suppress(aiohttp.ClientError, OSError):
                    async with http.get(f"http://{self.ops}/readyz") as answer:
                        if answer.ok:
                            return
                await asyncio.sleep(0.05)
        raise self.child.failure(f"the {self.name}")

    async def stop(self) -> None:
        if self.child:
            await self.child.stop()

"""Child processes that do not outlive us, and ports for them."""

import asyncio
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Final

import psutil

from jiule.runtime.errors import SetupError
from jiule.runtime.process.beats import next_beat

# Runs between fork and the program, where Python code cannot safely run in a process with threads.
_LAUNCHER: Final = """
import ctypes, os, sys
user, group, stop_signal = map(int, sys.argv[1:4])
prctl = getattr(ctypes.CDLL(None), "prctl", None)
if user != os.geteuid():
    os.setgroups([]), os.setgid(group), os.setuid(user), os.chdir("/")
if prctl:
    prctl(1, stop_signal)  # PR_SET_PDEATHSIG
try:
    os.execv(sys.argv[4], sys.argv[4:])
except OSError as error:
    sys.exit(f"cannot run {sys.argv[4]} as user {user}: {error.strerror}")
"""

_reserved: list[socket.socket] = []


def free_port(preferred: int = 0) -> int:
    """One below the range of outgoing connections. Its UDP twin keeps other stacks off it."""
    while True:
        address = "127.0.0.1", preferred or random.randrange(15_000, 32_000)
        preferred = 0
        token = socket.socket(type=socket.SOCK_DGRAM)
        try:
            token.bind(address)
            socket.create_server(address).close()
        except OSError:
            token.close()
        else:
            _reserved.append(token)
            return address[1]


class Child:
    """Start it from the main thread: Linux signals it when the thread that started it ends."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        log: Path | None = None,
        environment: Mapping[str, str] | None = None,
        stop_signal: int = signal.SIGTERM,
        user: tuple[int, int] | None = None,
        pass_fds: Sequence[int] = (),
        pid_file: Path | None = None,
    ) -> None:
        self._stop_signal = stop_signal
        self._log = log
        numbers = map(str, (*(user or (os.geteuid(), os.getegid())), int(stop_signal)))
        output: IO[bytes] | None = log.open("ab") if log else None
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER, *numbers, *command],
            stdin=subprocess.DEVNULL,
            stdout=output or subprocess.DEVNULL,
            stderr=output,
            env=environment,
            pass_fds=pass_fds,
            # Ctrl-C reaches only us, and we stop things in order.
            start_new_session=True,
        )
        if output:
            output.close()
        if pid_file:
            with suppress(psutil.Error):
                started = psutil.Process(self.process.pid).create_time()
                pid_file.write_text(f"{self.process.pid} {started} {_place_of(pid_file)}")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    async def wait(self) -> int:
        """The longer that it has waited, the less often it looks."""
        started = time.monotonic()
        while (code := self.process.poll()) is None:
            await next_beat(min(0.02 + (time.monotonic() - started) / 50, 0.5))
        return code

    async def stop(self, seconds: float = 30) -> None:
        self.process.send_signal(self._stop_signal)
        self.process.send_signal(signal.SIGCONT)
        try:
            async with asyncio.timeout(seconds):
                await self.wait()
        except TimeoutError:
            os.killpg(self.process.pid, signal.SIGKILL)
            await self.wait()

    def failure(self, what: str) -> SetupError:
        if self._log is None:
            return SetupError(f"{what} stopped with code {self.process.returncode}")
        lines = self._log.read_text(errors="replace").strip().splitlines()[-5:]
        return SetupError("\n  ".join([f"{what} stopped. The end of {self._log}:", *lines]))


def _place_of(pid_file: Path) -> str:
    folder = pid_file.parent.stat()
    return f"{folder.st_dev}:{folder.st_ino}"


async def stop_leftover(pid_file: Path, stop_signal: int) -> None:
    """Ends a child of a run that was killed. Its start time shows that it is the same one.

    In a copy of the folder, the file names a child of the original, which may be running.
    """
    with suppress(OSError, ValueError, psutil.Error):
        pid, started, place = pid_file.read_text().split()  # noqa: ASYNC240
        process = psutil.Process(int(pid))
        if place == _place_of(pid_file) and abs(process.create_time() - float(started)) < 2:
            process.send_signal(stop_signal)
            for tick in range(400):
                if not process.is_running() or process.status() == psutil.STATUS_ZOMBIE:
                    return
                if tick == 300:
                    process.kill()
                await asyncio.sleep(0.05)


async def until_listening(child: Child, port: int, what: str) -> None:
    while child.running:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        await asyncio.sleep(0.05)
    raise child.failure(what)

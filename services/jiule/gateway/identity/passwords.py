"""Argon2id, off the event loop, a bounded number at a time."""

import asyncio
import os
import secrets
import sys
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Final, TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from jiule.runtime.errors import Unavailable

Result = TypeVar("Result")

MIN_PASSWORD: Final = 8
MAX_PASSWORD: Final = 200
_MOST_WAITING: Final = 64


class Passwords:
    def __init__(self) -> None:
        # OWASP's first choice: 19 MiB, two passes, one lane.
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)
        self._thread = ThreadPoolExecutor(1, "argon2", _give_way_to_bets)
        self._waiting = 0
        self._decoy = self._hasher.hash(secrets.token_bytes())

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def hash(self, password: str) -> str:
        """Raises ValueError with the reason."""
        if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
            raise ValueError(f"a password is {MIN_PASSWORD} to {MAX_PASSWORD} characters")
        return await self._run(lambda: self._hasher.hash(_bytes_of(password)))

    async def matches(self, stored: str | None, password: str) -> bool:
        """Takes as long when there is no such user, so that the time gives nothing away."""
        try:
            await self._run(lambda: self._hasher.verify(stored or self._decoy, _bytes_of(password)))
        except VerificationError:
            return False
        return True

    async def _run(self, work: Callable[[], Result]) -> Result:
        if self._waiting >= _MOST_WAITING:
            raise Unavailable("too many people are signing in")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            self._waiting -= 1


def _give_way_to_bets() -> None:
    """On Linux, each thread has a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)


def _bytes_of(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")

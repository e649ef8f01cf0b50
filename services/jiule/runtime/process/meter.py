"""Measures what a request costs: its own CPU, and the time that other services work for it.

Calls and transactions add to the meter of whichever request makes them, so a new route is
measured with no word from its author.
"""

import time
import types
from collections.abc import Awaitable, Generator
from contextvars import ContextVar
from typing import Any, Final, TypeVar

Result = TypeVar("Result")

# A call that takes longer was waiting, and that is not the fault of whoever asked.
_MOST_SECONDS_AT_ONCE: Final = 0.1


class Meter:
    __slots__ = ("seconds",)

    def __init__(self) -> None:
        self.seconds = 0.0

    async def run(self, work: Awaitable[Result]) -> Result:
        token = _CURRENT.set(self)
        try:
            return await counting_cpu(work)
        finally:
            _CURRENT.reset(token)


_CURRENT: Final[ContextVar[Meter | None]] = ContextVar("meter", default=None)


def charge(seconds: float) -> None:
    if meter := _CURRENT.get():
        meter.seconds += min(seconds, _MOST_SECONDS_AT_ONCE)


async def counting_cpu(work: Awaitable[Result]) -> Result:
    """Charges the CPU of each of its steps. It is for a task that a request starts."""
    return await _stepwise(work.__await__())


@types.coroutine
def _stepwise(steps: Generator[Any, Any, Result]) -> Generator[Any, Any, Result]:
    error: BaseException | None = None
    while True:
        started = time.thread_time()
        try:
            awaited = steps.send(None) if error is None else steps.throw(error)
        except StopIteration as end:
            result: Result = end.value
            return result
        finally:
            error = None
            charge(time.thread_time() - started)
        try:
            yield awaited
        except BaseException as thrown:
            error = thrown

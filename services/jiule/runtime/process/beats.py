"""Routine jobs keep one beat, since a process that wakes once for ten of them costs far less."""

import asyncio
from typing import Final

# A timer may fire this much early.
_SLACK_SECONDS: Final = 0.005


def until_beat(seconds: float) -> float:
    """The time until the clock, which a machine's processes share, is next a multiple of that."""
    now = asyncio.get_running_loop().time()
    return seconds - (now + _SLACK_SECONDS) % seconds + _SLACK_SECONDS


async def next_beat(seconds: float) -> None:
    await asyncio.sleep(until_beat(seconds))

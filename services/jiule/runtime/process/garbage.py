"""Keeps collections of garbage short. One stops the event loop for a microsecond an object."""

import asyncio
import gc
from collections.abc import Sized
from typing import Final

_YOUNG_OBJECTS: Final = 4000
_LOOK_SECONDS: Final = 0.05
_FEW_SOCKETS: Final = 100


def tune_collector(*, many_sockets: bool) -> None:
    """A full collection takes 200 ms and more in a busy gateway, so there it is made rare."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, 1, 20_000 if many_sockets else 10)


async def collect_young_for_ever(sockets: Sized) -> None:
    """Python counts the objects made less those freed, so it misses one that replaces another.

    Each frame replaces a few in its socket's parser, and these would pile up by the thousand.
    """
    while True:
        await asyncio.sleep(_LOOK_SECONDS if len(sockets) > _FEW_SOCKETS else 1)
        if len(gc.get_objects(generation=0)) > _YOUNG_OBJECTS:
            gc.collect(generation=1)

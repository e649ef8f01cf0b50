"""Keeps collections of garbage short. One stops the event loop for a microsecond an object."""

import gc
from typing import Final

_YOUNG_OBJECTS: Final = 4000


def tune_collector(*, many_sockets: bool) -> None:
    """A full collection takes 200 ms and more in a busy gateway, so there it is made rare."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, 1, 20_000 if many_sockets else 10)

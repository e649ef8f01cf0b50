"""An event loop whose time jumps to the next timer instead of waiting for it."""

import asyncio
import functools
import inspect
import selectors


class _Selector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "nothing will ever happen again"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _Selector()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now


def in_virtual_time(test):
    """Runs an async test on such a loop, so that its waits are exact and cost nothing."""

    @functools.wraps(test)
    def run(**arguments):
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.run(test(**arguments))

    # Or pytest would unwrap it, and run it on the shared loop.
    run.__signature__ = inspect.signature(run.__dict__.pop("__wrapped__"))
    return run


def virtual_ms():
    return round(asyncio.get_running_loop().time() * 1000)

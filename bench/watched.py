"""Runs `jiule`, and writes to a file how much CPU each slow step of its event loop took.

A step is one callback, or one stretch of a task between two waits. Watching slows the process, so
the figures err on the high side.
"""

import gc
import runpy
import sys
import time
from pathlib import Path

import uvloop

SLOW_SECONDS = 0.003
steps = Path(sys.argv.pop(1)).open("w", buffering=1)  # noqa: SIM115


def timed(name, work):
    def step(*arguments):
        started = time.thread_time()
        try:
            return work(*arguments)
        finally:
            if (seconds := time.thread_time() - started) > SLOW_SECONDS:
                print(time.time(), seconds, name(), file=steps)

    return step


def name_of(callback):
    if not hasattr(task := getattr(callback, "__self__", None), "get_coro"):
        return getattr(callback, "__qualname__", "callback")
    inner, name = task.get_coro(), task.get_coro().__qualname__
    while inner := getattr(inner, "cr_await", None):
        name = inner.__qualname__ if "jiule" in str(getattr(inner, "cr_code", "")) else name
    return name


class Loop(uvloop.Loop):
    """Every task's steps come through here. What a socket's reader does at once is bounded."""

    def call_soon(self, callback, *arguments, context=None):
        step = timed(lambda: name_of(callback), callback)
        return super().call_soon(step, *arguments, context=context)


def collecting(phase, _, started=[0.0]):  # noqa: B006
    if phase == "start":
        started[0] = time.thread_time()
    elif (seconds := time.thread_time() - started[0]) > SLOW_SECONDS:
        print(time.time(), seconds, "garbage", file=steps)


uvloop.new_event_loop = Loop
gc.callbacks.append(collecting)
runpy.run_module("jiule", run_name="__main__")

"""Runs the `jiule` command without paying for its imports each time.

A fork has its own environment, folder and streams. A thread would share them with the services.
"""

import asyncio
import multiprocessing
import os
import sys
from contextlib import suppress

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.harness.warm_command"])


def _be_jiule(arguments, environment, cwd, pipes):
    from jiule.cli.main import main

    for number, pipe in enumerate(pipes):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdin = os.fdopen(0, encoding="utf-8")
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    sys.argv = ["jiule", *arguments]
    main()


def _write(pipe, given):
    with suppress(BrokenPipeError), pipe, open(pipe.fileno(), "wb", closefd=False) as file:
        file.write(given)


async def _until_readable(descriptor):
    """uvloop's own pipes close a descriptor twice, and by then it may be another thread's."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(descriptor)


async def _read(pipe):
    chunks = []
    with pipe:
        while not chunks or chunks[-1]:
            await _until_readable(pipe.fileno())
            chunks.append(os.read(pipe.fileno(), 1 << 16))
    return b"".join(chunks).decode()


async def run_jiule(arguments, environment, given=b"", cwd=None):
    """Returns the exit code, the output and the errors."""
    (stdin, to_stdin), (out, stdout), (err, stderr) = (_FORKS.Pipe(duplex=False) for _ in range(3))
    details = list(map(str, arguments)), environment, cwd or os.curdir, (stdin, stdout, stderr)
    process = _FORKS.Process(target=_be_jiule, args=details)
    with stdin, stdout, stderr:
        await asyncio.to_thread(process.start)
    try:
        _, *said = await asyncio.gather(
            asyncio.to_thread(_write, to_stdin, given), _read(out), _read(err)
        )
        await asyncio.to_thread(process.join)
    finally:
        process.kill()
    return process.exitcode, *said

import asyncio
import os
import sys
from typing import NamedTuple


class Done(NamedTuple):
    code: int
    out: str
    err: str


async def run(*command, given=b"", environment=None, cwd=None):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *map(str, command),
        stdin=pipe if given else asyncio.subprocess.DEVNULL,
        stdout=pipe,
        stderr=pipe,
        env={**os.environ, **(environment or {})},
        cwd=cwd,
    )
    try:
        out, err = await process.communicate(given or None)
    finally:
        if process.returncode is None:
            process.kill()
    return Done(process.returncode, out.decode(), err.decode())


async def jiule(*arguments, **options):
    return await run(sys.executable, "-m", "jiule", *arguments, **options)

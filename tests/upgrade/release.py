"""The last release, installed from git history. `python -m tests.upgrade.release` installs it."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from jiule.local.programs import cached
from tests.harness.command import run
from tests.harness.tools import ROOT

COMMIT = "d1b886083aa18bcf97b5bb2697a218e840cef22f"
TODAY = [sys.executable, "-m", "jiule"]


def _install(folder):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        sys.exit(f"The release {COMMIT} is not in this clone. Try `git fetch --unshallow`.")
    print("Installing the last release (once only)", file=sys.stderr)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    subprocess.run(["make", "-s", ".venv/run", f"PYTHON={sys.executable}"], cwd=folder, check=True)


def release_folder():
    """Its files, with its own locked dependencies in `.venv`."""
    return cached(f"release-{COMMIT[:12]}", _install)


def released_python():
    # Isolated, so that nothing in the environment can lead it to today's code.
    return [str(release_folder() / ".venv/bin/python"), "-I"]


def released_program():
    return [*released_python(), "-m", "jiule"]


async def released(*arguments, **options):
    """Runs the release's `jiule` command."""
    return await run(*released_program(), *arguments, **options)


def choose(replicas, program):
    for replica in replicas:
        replica.program = program


@asynccontextmanager
async def released_bots(python, table_id, urls):
    """The release's own bots play while the block runs, and then check their records."""
    script = Path(__file__).with_name("released_bots.py")
    arguments = *python, script, release_folder(), table_id, *urls
    process = await asyncio.create_subprocess_exec(*arguments, stdin=-1, stdout=-1, stderr=-1)
    try:
        assert await process.stdout.readline() == b"playing\n", await process.stderr.read()
        yield
        _, complaints = await process.communicate(b"stop\n")
        assert process.returncode == 0, complaints.decode()
    finally:
        if process.returncode is None:
            process.kill()


if __name__ == "__main__":
    release_folder()

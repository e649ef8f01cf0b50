"""The releases, installed from git history. `python -m tests.upgrade.release` installs them all."""

import subprocess
import sys
from pathlib import Path

from jiule.local.programs import cached
from tests.harness.command import run
from tests.harness.tools import ROOT

# Oldest first.
COMMITS = {
    "0.1.0": "d1b886083aa18bcf97b5bb2697a218e840cef22f",
    "0.2.0": "b859e1a0fbb0599d7786011117c59ee6a1b34311",
}
LAST = list(COMMITS)[-1]
TODAY = [sys.executable, "-m", "jiule"]
OFFICE = "services/jiule/office"


def installed_commit(revision):
    """That commit's files, with its own locked dependencies in `.venv`."""
    name = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
    if not (commit := subprocess.run(name, cwd=ROOT, stdout=-1, text=True).stdout.strip()):
        sys.exit(f"{revision} is not in this clone. Try `git fetch --unshallow`.")

    def install(folder):
        print(f"Installing commit {commit[:12]} (once only)", file=sys.stderr)
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        folder.mkdir()
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        make = ["make", "-s", ".venv/run", f"PYTHON={sys.executable}"]
        subprocess.run(make, cwd=folder, check=True)

    return cached(f"release-{commit[:12]}", install)


def python_in(folder):
    # Isolated, so that nothing in the environment can lead it to today's code.
    return [str(folder / ".venv/bin/python"), "-I"]


def release_folder(version=LAST):
    return installed_commit(COMMITS[version])


def released_python(version=LAST):
    return python_in(release_folder(version))


def released_program(version=LAST):
    return [*released_python(version), "-m", "jiule"]


async def released(*arguments, version=LAST, **options):
    """Runs a release's `jiule` command."""
    return await run(*released_program(version), *arguments, **options)


def choose(site, program):
    """For its next launch. In a commit that has no office, the gateway does that work."""
    has_office = program == TODAY or (Path(program[0]).parents[2] / OFFICE).is_dir()
    site.left_out = set() if has_office else {"office"}
    site.gateway.arguments = [f"--admin={site.office.address}"] * (not has_office)
    for replica in site.everyone:
        replica.program = program


def build_page():
    """The last release's, unless it is built already."""
    make = ["make", "-s", "web", f"PYTHON={sys.executable}"]
    subprocess.run(make, cwd=release_folder(), check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    for one in COMMITS:
        release_folder(one)
    build_page()

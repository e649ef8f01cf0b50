import re

from tests.harness.command import run
from tests.harness.tools import ROOT
from tests.suites import OWNERS, SUITES


def test_a_suite_names_only_what_is_there():
    assert [path for path in OWNERS if not path.exists()] == []


async def test_ci_runs_every_suite():
    jobs = [(ROOT / name).read_text() for name in (".ci/run", ".github/workflows/ci.yaml")]
    targets = re.findall(r"make (test[\w-]*)", "".join(jobs))
    # `make test ARGS=...` would hand its ARGS on.
    plan = await run("make", "-n", *targets, "ARGS=", environment={"MAKEFLAGS": ""}, cwd=ROOT)
    assert set(re.findall(r"pytest .*--suite=(\w+)", plan.out)) == set(SUITES), plan.err

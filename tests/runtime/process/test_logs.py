import json
import sys

import pytest

from tests.harness.command import run

SCRIPT = """
import logging
from grpc._cython.cygrpc import ExecuteBatchError
from jiule.runtime.process.logs import configure_logs
configure_logs("info")
logging.getLogger("grpc._cython.cygrpc").error("in a call", exc_info={}("failed"))
"""


@pytest.mark.parametrize(
    ("kind", "level"), [("ExecuteBatchError", "warning"), ("KeyError", "error")]
)
async def test_an_answer_that_finds_its_caller_gone_is_only_a_warning(kind, level):
    entry = json.loads((await run(sys.executable, "-c", SCRIPT.format(kind))).err)
    assert (entry["level"], "exception" in entry) == (level, level == "error")

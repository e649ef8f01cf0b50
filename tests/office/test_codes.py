"""The manual explains every code. The console's compiler sees to their words."""

import re

from jiule.runtime.codes import Code, WarningCode
from tests.harness.tools import ROOT


def test_the_manual_lists_just_the_codes_that_there_are():
    problems, warnings = (ROOT / "docs/problems.md").read_text().split("## Warnings")
    for text, codes in ((problems, Code), (warnings, WarningCode)):
        rows = re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
        assert set(re.findall(r"\w+", " ".join(rows))) == set(codes)

"""The console has words for all that the server can say."""

import re

from jiule.office.operations import OPERATIONS
from jiule.runtime.settings.rooms import RoomSettings
from jiule.runtime.web.problems import GENERAL_CODES
from tests.harness.tools import ROOT

CODES = [
    r'\bcode(?:=|": )"(\w+)"',
    r'\bcode=.* else "(\w+)"',
    r'\bwarn\(\s*\w+,\s*"(\w+)"',
    r'\breason="(archived|restored|stale|rejected)"',
]


def keys_in(name):
    source = (ROOT / "web/src/console/words" / name).read_text()
    return set(re.findall(r'^ +"?([\w-]+)"?: ', source, re.MULTILINE))


def test_every_code_is_in_the_manual_and_has_words():
    sources = [one for one in (ROOT / "services").rglob("*.py") if "_pb2" not in one.name]
    text = "".join(one.read_text() for one in sources)
    surprises = (ROOT / "services/jiule/table/rooms/surprises.py").read_text()
    codes = {code for pattern in CODES for code in re.findall(pattern, text)}
    codes |= {*GENERAL_CODES.values(), *re.findall(r'yield "(\w+)"', surprises)}
    manual = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/problems.md").read_text(), re.MULTILINE)
    listed = set(re.findall(r"\w+", " ".join(manual)))
    assert len(codes) > 50
    assert codes - listed == listed - keys_in("problems.ts") == set()


def test_every_logged_operation_has_a_sentence():
    logged = {one.name for one in OPERATIONS if one.method == "POST" or not one.response}
    assert logged - keys_in("deeds.ts") == set()


def test_every_setting_of_a_room_can_be_edited():
    assert RoomSettings.model_fields.keys() - keys_in("settings.ts") == {"id"}

"""Reads the examples out of the last release's own docs."""

import json
import re
import subprocess
import textwrap
from functools import cache

from tests.upgrade.release import release_folder, released_program

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.S | re.M)
# These write `pause TABLE` for `jiule admin pause TABLE`.
_PAGES_OF_ADMIN_COMMANDS = "care.md", "rooms.md"


def pages():
    root = release_folder()
    return [*sorted(root.glob("README*.md")), *sorted(root.glob("docs/*.md"))]


def page(name):
    return release_folder() / "docs" / name


def blocks_in(path):
    """Each block of code, fenced or indented."""
    text = path.read_text()
    indented = re.findall(r"(?<=\n\n)(?: {4}.*\n)+", _FENCED.sub("", text))
    return [*(code for _, code in _FENCED.findall(text)), *map(textwrap.dedent, indented)]


def yaml_in(path):
    return [block for block in blocks_in(path) if re.match(r"[a-z_]+:\s", block)]


@cache
def command_lines():
    """What follows `jiule` in each example, in a block or in a sentence."""
    api = json.loads(subprocess.check_output([*released_program(), "admin", "openapi"]))
    operations = {one["operationId"] for path in api["paths"].values() for one in path.values()}
    lines = []
    for path in pages():
        quoted = re.findall("`([^`]+)`", _FENCED.sub("", path.read_text()))
        quoted = [" ".join(one.split()) for one in quoted]
        code = "\n".join([*blocks_in(path), *quoted]).replace("\\\n", "")
        lines += re.findall(r"(?:^|[$|&;] |bin/)jiule +(.+)", code, re.M)
        if path.name in _PAGES_OF_ADMIN_COMMANDS:
            lines += [f"admin {one}" for one in quoted if one.split()[0] in operations]
    return list(dict.fromkeys(lines))

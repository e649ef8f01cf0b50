"""Runs npm in web/, on a Node.js from conda-forge if the machine has none that is new enough."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    shown = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    version = tuple(map(int, re.findall(r"\d+", shown)))
    return (20, 19) <= version < (21,) or version >= (22, 12)


def main() -> int:
    sys.path.insert(0, str(ROOT / "services"))
    from jiule.local.programs import NODE, installed
    from jiule.runtime.errors import SetupError

    path = os.environ["PATH"]
    try:
        path = path if has_node() else f"{installed(*NODE)}{os.pathsep}{path}"
    except SetupError as error:
        sys.exit(str(error))
    quiet = {
        "npm_config_fund": "false",
        "npm_config_audit": "false",
        "npm_config_update_notifier": "false",
    }
    environment = {**os.environ, **quiet, "PATH": path, "npm_config_include": "dev"}
    return subprocess.run(["npm", *sys.argv[1:]], cwd=ROOT / "web", env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())

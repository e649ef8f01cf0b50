"""Breaks a copy of the code in one place at a time, and checks that the named tests notice."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness.tools import ROOT

PYTEST = "-m pytest -x -q -p no:cacheprovider"
MUTANTS = {
    "the fence": (
        "table/store.py", "AND epoch = $2 AND version < $3", "AND $2::bigint > 0",
        [f"{PYTEST} tests/table -k fences"],
    ),
    "the repeat check": (
        "wallet/stakes.py", "self._known.get(key) or self.new_verdicts.get(key)", "None",
        [f"{PYTEST} tests/simulation", f"{PYTEST} tests/wallet -k repeated_bet"],
    ),
    "the closing-time check": (
        "wallet/stakes.py", "now_ms >= book.closes_at_ms", "False",
        [f"{PYTEST} tests/simulation", f"{PYTEST} tests/wallet -k own_clock"],
    ),
    "a runner's forfeit": (
        "wallet/settlement.py", "-sum(stakes) if ran_away else ", "",
        [f"{PYTEST} tests/wallet -k by_hand", "-m tests.chaos --faults 12"],
    ),
    "a repeat's wait for the standby": (
        "wallet/rounds.py", "    else:\n        await store.save_book(connection, stored)",
        "    else:\n        await connection.execute('SET LOCAL synchronous_commit = local')",
        [f"{PYTEST} tests/faults -k standby_lacks"],
    ),
    "the order of locks": (
        "wallet/store.py", "ORDER BY id FOR NO KEY UPDATE)", "ORDER BY random() FOR NO KEY UPDATE)",
        [f"{PYTEST} tests/wallet -k deadlock"],
    ),
    "the banker's tie": (
        "rules/hands.py", "door.strength > banker", "door.strength >= banker",
        [f"{PYTEST} tests/rules"],
    ),
    "the check of a beacon's signature": (
        "dealer/relays.py", "if not self.chain.signed(given, signature):", "if False:",
        [f"{PYTEST} tests/dealer -k wrong"],
    ),
    "the check of a caller's methods": (
        "runtime/rpc/server.py", "if not any(method in methods for methods in known):", "if False:",
        [f"{PYTEST} tests/gateway/test_who_may.py -k grpc"],
    ),
    "the look-up of a stakeless player's refusals": (
        "wallet/rounds.py", "any(part.stakes) or part.refusals", "any(part.stakes)",
        [f"{PYTEST} tests/wallet -k remembered"],
    ),
    "forgetting a closed socket's descriptor": (
        "gateway/play/connection.py", "self.open, self.descriptor = False, _NO_DESCRIPTOR",
        "self.open = False", [f"{PYTEST} tests/gateway/play/test_fan_out.py"],
    ),
    "the rest of a half-written frame": (
        "gateway/play/connection.py", "connection.send_later(data[written:])", "pass",
        [f"{PYTEST} tests/gateway/play/test_fan_out.py"],
    ),
    "the pacing of newcomers": (
        "runtime/process/http.py", "len(newcomers) < _ACCEPTED_PER_TURN", "True",
        [f"{PYTEST} tests/runtime/process/test_http.py"],
    ),
}  # fmt: skip


def survives(file, old, new, command):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "services", folder, dirs_exist_ok=True)
        path = Path(folder, "jiule", file)
        assert old in path.read_text(), f"{file} no longer has: {old}"
        path.write_text(path.read_text().replace(old, new))
        environment = {**os.environ, "PYTHONPATH": folder, "TMPDIR": folder}
        done = subprocess.run(
            [sys.executable, *command.split()], env=environment, capture_output=True
        )
        return done.returncode != 1


def main():
    survivors = 0
    for name, (file, old, new, commands) in MUTANTS.items():
        for command in commands if name in (sys.argv[1:] or MUTANTS) else ():
            survived = survives(file, old, new, command)
            survivors += survived
            print(f"{'MISSED' if survived else 'caught'}: without {name}, by {command}", flush=True)
    sys.exit(bool(survivors))


main()

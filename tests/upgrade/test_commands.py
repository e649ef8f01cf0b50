"""Each `jiule` command line in the last release's docs works with today's code.

A test names an example by a pattern, in which `*` stands for anything. The line itself comes from
the docs, and goes to a shell with its placeholders filled in.
"""

import ast
import asyncio
import json
import os
import re
import secrets
import shlex
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

import jwt
import pytest

from jiule.client import Client
from jiule.client.web import WebError, new_session, request, request_text
from jiule.local.children import free_port
from jiule.runtime.settings.operators import hash_of
from tests.books.test_platform import KEY
from tests.harness.books import rows_in
from tests.harness.command import run
from tests.harness.play import SHUN, coins, fresh, verdict
from tests.harness.site import GRANT, room
from tests.harness.waiting import until
from tests.upgrade import docs
from tests.upgrade.release import release_folder
from tests.upgrade.sites import EVERY_WAY_IN, ISSUER, running, said_after

ONLY_A_NAME = "It is only the name of a command, whose whole examples are run."
NOT_RUN = {
    "admin": ONLY_A_NAME,
    "admin …": ONLY_A_NAME,
    "archive": ONLY_A_NAME,
    "retire": ONLY_A_NAME,
    "search-archive": ONLY_A_NAME,
    "serve": ONLY_A_NAME,
    "verify": ONLY_A_NAME,
    "verify --follow": ONLY_A_NAME,
    "admin remove-operator sso:li@example.com": "It needs somebody from a company's provider.",
}
TOKENS = {name: secrets.token_hex(32) for name in ("mei", "wang")}
APPROVAL_ABOVE = 2 * 10**9
SETTINGS = {
    **EVERY_WAY_IN,
    "rooms": [room("hall-1", betting=2), room("side", betting=1)],
    "staff": {"approval_above": APPROVAL_ABOVE},
    "operators": [
        {"name": name, "scope": "all", "token_sha256": hash_of(token)}
        for name, token in TOKENS.items()
    ],
}
REASON = "--reason Because"


def examples_like(pattern):
    return [line for line in docs.command_lines() if fnmatchcase(line, pattern)]


class Shell:
    """In a folder of its own, with today's `jiule` on its path and settings in `s.yaml`."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        self.environment["no_proxy"] = "127.0.0.1"
        (folder / "s.yaml").write_text(json.dumps(SETTINGS))

    def _line(self, pattern, more, fill):
        (line,) = examples_like(pattern)
        for placeholder, value in (fill or {}).items():
            assert placeholder in line
            line = line.replace(placeholder, str(value))
        assert not re.search(r"…|example\.com| /archive", line), "a placeholder is left"
        return f"jiule {line} {more}"

    async def example(self, pattern, more="", fill=None, environment=None, codes=(0,)):
        """Runs the one that fits, with `more` at its end, and returns what it printed."""
        line, given = self._line(pattern, more, fill), self.environment | (environment or {})
        done = await run("bash", "-o", "pipefail", "-c", line, environment=given, cwd=self.folder)
        assert done.code in codes, f"{line}\n{done.out}{done.err}"
        return done.out

    def server(self, pattern, more="", fill=None, environment=None):
        """The same, for one that runs until the block ends."""
        line, given = self._line(pattern, more, fill), self.environment | (environment or {})
        return running("bash", "-c", f"exec {line}", env=os.environ | given, cwd=self.folder)

    @asynccontextmanager
    async def beside(self, up):
        async with up as self.process, new_session() as self.http, AsyncExitStack() as self._stack:
            self.url = await said_after(self.process, "ready")
            self.addresses = json.loads((self.folder / "data/running.json").read_text())
            yield self

    async def ask(self, path, body=None, token=TOKENS["mei"]):
        """Of the operator API."""
        method, body = ("POST", {"reason": "a test", **body}) if body else ("GET", None)
        url = f"{self.addresses['admin_url']}/v1/{path}"
        return await request(self.http, method, url, body, token)

    async def player(self, name=None):
        return await self._stack.enter_async_context(await Client.guest(self.url, name))

    async def bettor(self):
        """Returns a player, and the finished round of hall-1 that they bet in."""
        player = await self.player()
        await player.join("hall-1")
        round = (await fresh(player, "hall-1")).round
        assert verdict(await player.bet("hall-1", round, SHUN, 100)) == "ACCEPTED"
        await player.wait_for(lambda: player.tables["hall-1"].round > round)
        return player, round


@pytest.fixture(scope="module")
async def up(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("up"))
    fill = {"[": "", "]": "", "FILE": "s.yaml", " N": " 2"}
    async with shell.beside(shell.server("up *--config FILE*", "--port 0", fill)):
        yield shell


def test_each_example_is_run_or_has_a_reason_why_not():
    patterns = [
        node.args[0].value
        for node in ast.walk(ast.parse(Path(__file__).read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("example", "server")
    ]
    are_run = {line for pattern in patterns for line in examples_like(pattern)}
    assert set(docs.command_lines()) - are_run == NOT_RUN.keys()


async def test_the_commands_that_need_no_server_work(tmp_path):
    shell = Shell(tmp_path)
    assert "verify" in await shell.example("--help")
    assert "add-operator" in await shell.example("admin --help")
    assert "/v1/transfers" in json.loads(await shell.example("admin openapi"))["paths"]
    token, digest = re.findall("[0-9a-f]{64}", await shell.example("admin new-token"))
    assert hash_of(token) == digest
    assert "is valid" in await shell.example("config check s.yaml")
    assert "warning" in await shell.example(
        "config check FILE", "--strict", {"FILE": "s.yaml"}, codes=[1]
    )

    claims = {"iss": ISSUER["issuer"], "aud": ISSUER["audience"], "exp": time.time() + 600}
    (tmp_path / "token.txt").write_text(jwt.encode({**claims, "sub": "user-42"}, KEY, "EdDSA"))
    (tmp_path / "settings.yaml").write_text(json.dumps(SETTINGS))
    assert "user-42" in await shell.example("config check-token *")

    reader = {"dieharder -g 200 -Y 1 -k 2 -d N": "head -c 100000 | wc -c"}
    assert int(await shell.example("rng-report --raw *", fill=reader)) == 100_000
    # A fair shuffle fails a statistical test now and then.
    await shell.example("rng-report", "--rounds 2000", codes=[0, 1])
    assert "<html" in (tmp_path / "rng-report.html").read_text()


async def test_the_commands_that_set_up_a_deployment_work(tmp_path, new_site):
    shell, site = Shell(tmp_path), await (await new_site()).launch()
    documented = set(re.findall(r"JIULE_\w+_KEYS\b", docs.page("settings.md").read_text()))
    await shell.example("secrets > keys.env")
    keys = dict(line.split("=") for line in (tmp_path / "keys.env").read_text().split())
    assert keys.keys() >= documented
    assert "JIULE_DEALER_KEYS=" in await shell.example("secrets")
    urls = await shell.example("secrets --postgres *", fill={"HOST": "127.0.0.1"})
    assert re.search("JIULE_WALLET_DATABASE_URL=postgresql://.*@127.0.0.1:5432/", urls)
    administrator = {"JIULE_DATABASE_URL": site.postgres.url(site.database)}
    assert "wallet" in await shell.example("roles", environment=site.environment | administrator)

    ops, given = [f"127.0.0.1:{free_port()}" for _ in range(2)], site.environment
    listen = f"--listen 127.0.0.1:{free_port()}"

    async def are_ready():
        with suppress(OSError):
            return all(
                [(await site.ask("GET", "/readyz", url=f"http://{one}"))[0] == 200 for one in ops]
            )

    async with (
        shell.server("serve NAME", f"--ops {ops[0]} {listen}", {"NAME": "dealer"}, given),
        shell.server("serve audit", f"--ops {ops[1]}", environment=given),
    ):
        await until(are_ready)


async def test_the_commands_for_staff_work(up):
    player = await up.player()
    credit = {"playerId": player.player_id, "amount": 5, "key": "by-li"}
    added = json.loads(await up.example("admin add-operator li *", "--json"))
    as_li = {"JIULE_ADMIN_URL": up.addresses["admin_url"], "JIULE_ADMIN_TOKEN": added["token"]}
    assert "support" in await up.example("admin whoami", environment=as_li)
    assert re.search(r"\bli\b", await up.example("admin operators"))
    await up.ask("transfers", credit, added["token"])
    fill = {"p_3f9a…": player.player_id, "2027-03-01": "2020-03-01"}
    assert player.player_id in await up.example("admin actions *", fill=fill)
    await up.example("admin remove-operator li *")
    with pytest.raises(WebError) as refusal:
        await up.ask("whoami", token=added["token"])
    assert refusal.value.status == 401

    large = {**credit, "amount": APPROVAL_ABOVE + 1}
    good, bad = [(await up.ask("transfers", {**large, "key": key}))["approval"] for key in "ab"]
    assert player.player_id in await up.example("admin approvals")
    as_wang = {**as_li, "JIULE_ADMIN_TOKEN": TOKENS["wang"]}
    await up.example("admin approve 7 *", fill={"7": good["id"]}, environment=as_wang)
    await up.example("admin reject 8 *", fill={"8": bad["id"]}, environment=as_wang)
    assert (await up.ask("approvals"))["approvals"] == []
    assert await coins(player) == (GRANT + 5 + large["amount"], 0)

    await up.example("admin transfer --player-id house:hall-1 *")
    assert (await up.ask("transfers/refill-1"))["transfer"]["playerId"] == "house:hall-1"


async def test_the_commands_for_player_care_work(up):
    who = (await up.player("小明")).player_id

    async def profile():
        return (await up.ask(f"players/{who}"))["profile"]

    assert who in await up.example("admin players --query *")
    assert "小明" in await up.example("admin player", who)
    assert up.url in await up.example("admin password-link", f"{who} {REASON}")
    await up.example("admin add-note *", who, {"…": "备注"})
    assert "备注" in await up.example("admin notes", who)
    await up.example("admin transfer", f"--player-id {who} --amount -7 --key care {REASON}")
    assert (await up.ask("transfers/care"))["transfer"]["amount"] == "-7"
    terms = "--message Wait --until 7d --lock-coins --expected-not-suspended"
    await up.example("admin suspend", f"{who} {terms} {REASON}")
    assert (await profile())["coinsLocked"]
    await up.example("admin reinstate", f"{who} --expected-suspended {REASON}")
    assert not (await profile())["suspended"]
    await up.example("admin reset-name", f"{who} --expected-name 小明 {REASON}")
    assert (await profile())["player"]["name"] != "小明"
    await up.example("admin export-player *", who)
    (file,) = up.folder.glob(f"*{who}*.json")
    assert "备注" in json.dumps(json.loads(file.read_text()), ensure_ascii=False)
    await up.example("admin erase", f"{who} {REASON}")
    assert (await profile())["erased"]


async def room_of(up, room_id):
    return next(one for one in (await up.ask("rooms"))["rooms"] if one["id"] == room_id)


async def test_the_commands_that_change_rooms_work(up):
    await up.example("admin set-room hall-1 *")
    assert (await room_of(up, "hall-1"))["overrides"] == {"minimum_bet": 500}
    assert "500" in await up.example("admin rooms")
    await up.example("admin reset-room ID --key *", REASON, {"ID": "hall-1"})
    assert (await room_of(up, "hall-1"))["overrides"] == {}
    settings = shlex.quote('{"tables": 2}')
    await up.example("admin set-room ID *", REASON, {"ID": "new", "…": settings})
    assert (await room_of(up, "new"))["tableIds"] == ["new.1", "new.2"]
    await up.example("admin close-room ID", REASON, {"ID": "side"})
    assert (await room_of(up, "side"))["closed"]
    await up.example("admin reset-room ID", REASON, {"ID": "side"})
    assert not (await room_of(up, "side"))["closed"]

    await up.example("admin schedule-maintenance *", fill={"2027": date.today().year + 1})
    (window,) = (await up.ask("rooms"))["maintenance"]
    await up.example("admin cancel-maintenance ID", REASON, {"ID": window["id"]})
    assert (await up.ask("rooms"))["maintenance"] == []


async def test_the_commands_that_pause_and_post_notices_work(up):
    player = await up.player()
    await player.join("side")
    table, room = {"TABLE": "side"}, {"ID": "side"}

    async def is_resting(resting):
        await player.wait_for(lambda: player.tables["side"].paused == resting)

    await up.example("admin pause TABLE", f"--expected-not-paused {REASON}", table)
    await is_resting(True)
    await up.example("admin resume TABLE", f"--expected-paused {REASON}", table)
    await is_resting(False)
    await up.example("admin pause-room ID", REASON, room)
    await is_resting(True)
    await up.example("admin resume-room ID", REASON, room)
    await is_resting(False)
    await up.example("admin pause-all", REASON)
    await is_resting(True)
    await up.example("admin resume-all", REASON)
    await is_resting(False)
    await up.example("admin notice TABLE *", REASON, {**table, "…": "甲"})
    await up.example("admin notice-room ID *", REASON, {**room, "…": "乙"})
    await up.example("admin notice-all *", REASON, {"…": "丙"})
    await until(lambda: set(player.tables["side"].notice) >= set("甲乙丙"))


async def test_the_commands_for_reports_and_exports_work(up):
    player, _ = await up.bettor()
    assert "hall-1" in await up.example("admin totals")
    assert "findings" in json.loads(await up.example("admin coin-passing", "--weeks 5 --json"))
    today = date.today().toordinal()
    first, last = date.fromordinal(today - 2), date.fromordinal(today + 2)
    days = {"2027-03-01": first, "2027-03-31": last}
    await until(lambda: has_counted(up))
    assert "hall-1" in await up.example("admin activity *", fill=days)
    await up.example("admin export-ledger-xlsx *", fill={"2026-03-01": first, "2026-03-31": last})
    (file,) = up.folder.glob("*.xlsx")
    assert player.player_id in str(rows_in(file.read_bytes(), "xlsx"))
    assert "the books are right" in await up.example("audit")


async def has_counted(up):
    return (await up.ask("reports/activity"))["play"]


async def test_the_commands_that_check_deals_work(up):
    player, round = await up.bettor()
    url, (key, *_) = f"{up.url}/v1/tables/hall-1", (await player.get("/v1/dealer/keys"))["keys"]
    (up.folder / "saved").mkdir()
    proof = await player.get(f"/v1/tables/hall-1/rounds/{round}/proof")
    (up.folder / "saved/one.json").write_text(json.dumps(proof) + "\n")
    ours = {"https://play.example.com": up.url}
    for printed in (
        *await asyncio.gather(
            up.example("verify --follow https://*", "--rounds 1", ours),
            up.example("verify --follow URL", "--rounds 1", {"URL": url}),
            up.example("check --url …", fill={"…": up.url}),
            up.example("check"),
        ),
        await up.example("verify https://*", fill={**ours, "<the dealer's public key>": key}),
        await up.example("verify saved/*"),
        await up.example("verify FILE…", "--allow-gaps", {"FILE…": "saved/one.json"}),
        await up.example("verify hall-1.jsonl"),
    ):
        assert "hold" in printed
    assert len(json.loads(await up.example("judge", "< saved/one.json"))["areas"]) == 6


async def test_the_commands_that_watch_and_load_a_table_work(up):
    watched, *loaded = await asyncio.gather(
        up.example("watch", "--rounds 1"),
        up.example("loadtest --url URL", "--players 3 --rounds 1", {"URL": up.url}),
        up.example("loadtest * N", "--rounds 1 --out other.html", {"…": up.url, " N": " 3"}),
    )
    assert "banker" in watched
    assert all("3 players" in printed for printed in loaded)
    assert "<html" in (up.folder / "loadtest.html").read_text()


async def test_every_metric_in_the_docs_alerts_and_dashboards_is_still_served(up):
    chart = release_folder() / "helm/jiule"
    files = *docs.pages(), chart / "alerts.yaml", *chart.glob("dashboards/*.json")
    shown = {name for file in files for name in re.findall(r"\bjiule_\w+", file.read_text())}
    # This one is a label, which the chart gives to each target.
    shown.remove("jiule_release")
    served = set()
    for url in up.addresses["ops_urls"].values():
        text = await request_text(up.http, "GET", f"{url}/metrics")
        for name, kind in re.findall(r"^# TYPE (\w+) (\w+)", text, re.M):
            suffixes = ("", "_bucket", "_count", "_sum") if kind == "histogram" else ("",)
            served |= {name + suffix for suffix in suffixes}
    assert shown - served == set()


async def test_up_with_kafka_prints_the_address_of_its_broker(tmp_path):
    async with Shell(tmp_path).server("up --kafka", "--port 0") as process:
        assert re.fullmatch(r"127\.0\.0\.1:\d+", await said_after(process, "kafka"))


async def test_the_commands_that_archive_and_recover_work(tmp_path):
    shell, flags = Shell(tmp_path), "--port 0 --config s.yaml"
    async with shell.beside(shell.server("up", flags)):
        player, round = await shell.bettor()
        await player.wait_for(lambda: player.tables["hall-1"].round > round + 1)
        ours = {"/archive": "old"}
        await shell.example("archive --*", fill={"days 30": "days 0", **ours})
        for printed in (
            await shell.example(
                "search-archive * --player *", fill={**ours, "p_3f9a…": player.player_id}
            ),
            await shell.example("search-archive * --round *", fill={**ours, "1207": round}),
        ):
            assert player.player_id in printed
        assert "hold" in await shell.example("verify /archive", fill=ours)
        await shell.example("retire TABLE", fill={"TABLE": "side"})
        await until(lambda: is_retired(shell, "side"))

    await shell.example("recover --nothing-lost")
    (heir,) = set(re.findall(r"hall-1\.\w+", await shell.example("recover")))
    async with shell.beside(shell.server("up", flags)):
        player = await shell.player()
        await player.join(heir)
        round = (await fresh(player, heir)).round
        assert verdict(await player.bet(heir, round, SHUN, 100)) == "ACCEPTED"


async def is_retired(shell, table_id):
    return (await shell.ask(f"tables/{table_id}"))["retired"]

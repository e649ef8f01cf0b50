"""What was written against the release works with today's code."""

import asyncio
import json
import re
import sys
from pathlib import Path

import griffe
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from jiule.runtime.settings.file import load_settings
from tests.harness.command import jiule, run
from tests.harness.play import SHUN, fresh
from tests.harness.site import GRANT, OPERATOR_TOKENS, room
from tests.harness.tools import ROOT, tool
from tests.upgrade.release import (
    choose,
    release_folder,
    released,
    released_bots,
    released_program,
    released_python,
)

PUBLIC_PACKAGES = "client", "rules", "fairness"


@pytest.fixture(scope="module")
async def site(module_site, kafka):
    rooms = [room(name, chips=[100, 700], bettor_minimum=5) for name in ("t", "old", "new")]
    return await (await module_site(kafka=kafka, rooms=rooms)).launch()


async def test_the_released_bots_play_with_the_released_client_and_with_todays(site):
    async def play(python, table_id):
        async with released_bots(python, table_id, site.urls):
            pass

    await asyncio.gather(play(released_python(), "old"), play([sys.executable], "new"))


async def test_the_released_commands_play_verify_and_watch(site):
    assert "its proof holds" in (await released("check", "--url", site.url)).out
    _, dealer = await site.ask("GET", "/v1/dealer/keys")
    done = await released("verify", f"{site.url}/v1/tables/t", "--key", dealer["keys"][0])
    assert (done.code, "proofs hold" in done.out) == (0, True)
    assert (await released("watch", "t", "--url", site.url, "--rounds=1")).code == 0
    assert (await released("audit", environment=site.environment)).code == 0


async def test_every_released_admin_command_works(site):
    given = {"JIULE_ADMIN_URL": f"http://{site.gateway.admin}"}
    given["JIULE_ADMIN_TOKEN"] = OPERATOR_TOKENS["all"]
    player = await site.player("t")
    round, who = (await fresh(player)).round, player.player_id
    await player.bet("t", round, SHUN, 100)
    net = (await player.wait_for_result("t", round)).net
    await player.wait_for(lambda: player.tables["t"].round > round)
    commands = {
        f"transfer --key k --player-id {who} --amount -5 --reason r": str(GRANT + net - 5),
        "find-transfer k": who,
        "overview": "old",
        f"players --query {who} --limit 5": who,
        f"player {who}": str(GRANT + net - 5),
        f"player-bets {who}": "shun",
        f"player-results {who} --before 999999": "shun 100",
        f"player-entries {who}": "settlement",
        "ledger --limit 1000": "operator:k",
        "rounds t": "house",
        f"round t {round}": "commitmentSignature",
        f"round-bets t {round}": who,
        f"round-results t {round}": who,
        "totals --days 2 --utc-offset-minutes 480": "houseNet",
        "export-totals": "house_net",
        "export-players": who,
        f"export-ledger --player-id {who}": "settlement",
        "notice t --text 维护 --reason r": "done",
        **{f"{verb} t --reason r": "done" for verb in ("pause", "resume")},
        **{f"{verb} {who} --reason r": "done" for verb in ("suspend", "reinstate", "erase")},
        "actions": "维护",
    }
    for command, said in commands.items():
        done = await released("admin", *command.split(), environment=given)
        assert (done.code, said in done.out) == (0, True), (command, done)
    paths = json.loads((await released("admin", "openapi")).out)["paths"]
    operations = {one["operationId"] for path in paths.values() for one in path.values()}
    assert operations == {command.split()[0] for command in commands}


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*path, key))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from leaves(inner, (*path, place))
    else:
        yield path, value


async def assert_read_alike(path):
    """Every setting, given or not, has the value that it had in the release."""
    script = """import sys, pathlib; from jiule.runtime.settings_file import load_settings
print(load_settings(pathlib.Path(sys.argv[1])).model_dump_json())"""
    then = json.loads((await run(*released_python(), "-c", script, path)).out)
    now = json.loads(load_settings(path).model_dump_json())
    assert set(leaves(then)) - set(leaves(now)) == set()


async def test_the_released_settings_files_mean_the_same(tmp_path):
    await assert_read_alike(release_folder() / "deploy/settings.yaml")
    await assert_read_alike(Path(__file__).with_name("released_settings.yaml"))
    docs = (release_folder() / "docs/settings.md").read_text()
    (tmp_path / "s.yaml").write_text(re.findall(r"```yaml\n(.*?)```", docs, re.S)[0])
    await assert_read_alike(tmp_path / "s.yaml")


@pytest.mark.parametrize("file", ["values.yaml", "values-production.yaml"])
async def test_the_released_chart_values_give_the_same_objects(tmp_path, file):
    async def render(root):
        values = release_folder() / "helm/jiule" / file
        done = await run(tool("helm"), "template", "one", root / "helm/jiule", "-f", values)
        assert done.code == 0, done.err
        objects = filter(None, yaml.safe_load_all(done.out))
        return {(one["kind"], one["metadata"]["name"]): one for one in objects}

    then, now = await render(release_folder()), await render(ROOT)
    assert then.keys() <= now.keys()
    # Kubernetes refuses an upgrade that changes these.
    for key in (key for key in then if key[0] in ("Deployment", "StatefulSet")):
        for field in ("selector", "serviceName", "volumeClaimTemplates"):
            assert then[key]["spec"].get(field) == now[key]["spec"].get(field), key
    (tmp_path / "s.yaml").write_text(now["ConfigMap", "one-settings"]["data"]["settings.yaml"])
    await assert_read_alike(tmp_path / "s.yaml")


async def test_the_protos_pass_buf_breaking():
    against = release_folder() / "protos"
    npm = sys.executable, ROOT / "scripts/npm.py"
    done = await run(*npm, "exec", "--", "buf", "breaking", "../protos", "--against", against)
    assert done.code == 0, done


@pytest.mark.parametrize("package", PUBLIC_PACKAGES)
def test_a_public_package_keeps_its_names_and_arguments(package):
    then, now = (
        griffe.load(f"jiule.{package}", search_paths=[root / "services"])
        for root in (release_folder(), ROOT)
    )
    # Griffe compares an attribute's source text, which says nothing of what a caller gets.
    harmless = griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE
    breaks = [one for one in griffe.find_breaking_changes(then, now) if one.kind != harmless]
    assert [one.explain() for one in breaks] == []


async def test_every_command_and_flag_stays_and_no_new_flag_is_required():
    script = Path(__file__).with_name("surface.py")
    then, now = [
        json.loads((await run(*python, script)).out)
        for python in (released_python(), [sys.executable])
    ]
    assert "jiule admin transfer --take-all" in then
    assert then.keys() - now.keys() == set()
    newly_required = [name for name, required in now.items() if required and not then.get(name)]
    assert [name for name in newly_required if re.split(" [-<]", name)[0] in then] == []


async def test_every_operator_route_keeps_its_parameters_and_their_bounds():
    def promises(document):
        """Wording may change, and a list's order."""
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                named = {one["name"]: one for one in operation["parameters"]}
                for place, value in leaves({**operation, "parameters": named}):
                    if place[-1] not in ("description", "summary"):
                        yield path, method, *(key for key in place if isinstance(key, str)), value

    then, now = [json.loads((await one("admin", "openapi")).out) for one in (released, jiule)]
    assert set(promises(then)) - set(promises(now)) == set()


async def test_every_metric_keeps_its_name(site, new_site, kafka):
    async def names(site):
        texts = [await replica.metrics_text() for replica in site.everyone]
        return {one.name for text in texts for one in text_string_to_metric_families(text)}

    old = await new_site(kafka=kafka)
    choose(old.everyone, released_program())
    then = {name for name in await names(await old.launch()) if not name.endswith("_created")}
    assert then - await names(site) == set()

"""The settings and the chart's values that the last release showed still mean the same."""

import json
import secrets
import shutil
from pathlib import Path

import pytest
import yaml

from jiule.runtime.settings.file import load_settings
from jiule.runtime.settings.operators import hash_of
from tests.harness.command import run
from tests.harness.staff import look
from tests.harness.tools import ROOT, tool
from tests.upgrade import docs
from tests.upgrade.release import release_folder, released_python

TOKEN = secrets.token_hex(32)


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*path, key))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from leaves(inner, (*path, place))
    else:
        yield path, value


async def changed_in(path):
    """The keys of the file that today's code reads otherwise than the release did."""
    script = """import sys, pathlib; from jiule.runtime.settings.file import load_settings
print(load_settings(pathlib.Path(sys.argv[1])).model_dump_json(exclude_unset=True))"""
    done = await run(*released_python(), "-c", script, path)
    assert done.code == 0, done.err
    now = json.loads(load_settings(path).model_dump_json())
    return set(leaves(json.loads(done.out))) - set(leaves(now))


def yaml_examples(path):
    return [one.replace('"…"', f'"{hash_of(TOKEN)}"') for one in docs.yaml_in(path)]


async def test_each_yaml_example_means_what_it_meant(tmp_path):
    examples = {path.name: found for path in docs.pages() if (found := yaml_examples(path))}
    assert examples.keys() >= {"settings.md", "staff.md"}
    for example in (one for found in examples.values() for one in found):
        (tmp_path / "s.yaml").write_text(example)
        assert await changed_in(tmp_path / "s.yaml") == set()


async def test_every_documented_key_means_what_it_meant():
    assert await changed_in(release_folder() / "deploy/settings.yaml") == set()
    assert await changed_in(Path(__file__).with_name("released_settings.yaml")) == set()


async def test_a_server_plays_by_the_examples_of_rooms_and_operators(new_site):
    game, operators = (yaml_examples(docs.page(one))[0] for one in ("settings.md", "staff.md"))
    given = yaml.safe_load(game + operators)
    site = await (await new_site(**given)).launch()
    player = await site.player()
    assert int((await player.get("/v1/me"))["available"]) == given["starting_coins"]
    assert int((await player.get("/v1/me/top-up"))["coins"]) == given["daily_top_up"]["coins"]
    assert (await player.get("/v1/config"))["name"] == given["brand"]["name"]
    _, listed = await look(site, "rooms", TOKEN)
    in_force = {one["id"]: {"id": one["id"], **one["settings"]} for one in listed["rooms"]}
    for room in given["rooms"]:
        assert room.items() <= in_force[room["id"]].items()


@pytest.mark.parametrize("file", ["values.yaml", "values-production.yaml"])
async def test_the_charts_values_give_the_same_objects_and_settings(tmp_path, file):
    old = release_folder() / "helm/jiule"

    async def render(chart):
        done = await run(tool("helm"), "template", "one", chart, "-f", old / file)
        assert done.code == 0, done.err
        objects = filter(None, yaml.safe_load_all(done.out))
        return {(one["kind"], one["metadata"]["name"]): one for one in objects}

    def settings_in(objects):
        path = tmp_path / "s.yaml"
        path.write_text(objects["ConfigMap", "one-settings"]["data"]["settings.yaml"])
        return set(leaves(json.loads(load_settings(path).model_dump_json(exclude_unset=True))))

    # `helm upgrade --reuse-values` gives the new chart none of its own defaults.
    reusing = shutil.copytree(ROOT / "helm/jiule", tmp_path / "chart")
    shutil.copy(old / "values.yaml", reusing)
    then = await render(old)
    for now in (await render(ROOT / "helm/jiule"), await render(reusing)):
        assert then.keys() <= now.keys()
        (office,) = now["Deployment", "one-office"]["spec"]["template"]["spec"]["containers"]
        assert office["resources"]["requests"]
        # Kubernetes refuses an upgrade that changes these.
        for key in (key for key in then if key[0] in ("Deployment", "StatefulSet")):
            for field in ("selector", "serviceName", "volumeClaimTemplates"):
                assert then[key]["spec"].get(field) == now[key]["spec"].get(field), key
        assert settings_in(then) <= settings_in(now)

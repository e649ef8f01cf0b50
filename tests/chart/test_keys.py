import base64
import json
import re

import pytest
import yaml

from jiule.chart.keys import missing_from, whole_set
from jiule.runtime.postgres.roles import ROLES, url_name
from jiule.runtime.settings.secrets import KEY_NAMES, Secrets
from tests.harness.command import jiule
from tests.harness.tools import ROOT

WHOLE = whole_set("postgresql:5432")
EARLIER = {name: value for name, value in WHOLE.items() if "OFFICE" not in name}


async def test_an_environment_file_gets_what_it_lacks_and_keeps_what_it_has():
    text = "\n".join(f"{name}={value}" for name, value in EARLIER.items())
    for _ in range(2):
        text += (await jiule("secrets", "--missing", given=text.encode())).out
    lines = [line.split("=", 1) for line in text.splitlines()]
    assert sorted(name for name, _ in lines) == sorted(WHOLE)
    assert EARLIER.items() < dict(lines).items()
    assert len({Secrets(dict(lines)).keys(name)[0] for name in KEY_NAMES}) == len(KEY_NAMES)


async def test_a_file_that_windows_saved_has_none_of_its_keys_replaced():
    text = "".join(f"{name}={value}\r\n" for name, value in WHOLE.items())
    assert await jiule("secrets", "--missing", given=text.encode("utf-8-sig")) == (0, "", "")
    assert (await jiule("secrets", "--missing", given=text.encode("utf-16"))).code == 2


async def test_a_secret_gets_a_patch_with_only_its_own_kind_of_value():
    for names in (KEY_NAMES, [url_name(role) for role in ROLES]):
        data = {n: base64.b64encode(EARLIER[n].encode()).decode() for n in EARLIER.keys() & names}
        done = await jiule("secrets", "--missing", given=json.dumps({"data": data}).encode())
        assert json.loads(done.out)["stringData"].keys() == set(names) - EARLIER.keys()


@pytest.mark.parametrize("given", [b"", b"PATH=/bin\n", b'{"data": {}}', b"{not JSON"])
async def test_what_is_not_a_set_of_keys_is_not_added_to(given):
    done = await jiule("secrets", "--missing", given=given)
    assert (done.code, done.out, "standard input" in done.err) == (2, "", True)


@pytest.mark.parametrize(
    ("gateways", "offices"),
    [
        ("jiule_gateway:p%40@a:1,b/db?ssl=true", r"jiule_office:\w{64}@a:1,b/db\?ssl=true"),
        ("jiule_gateway.project:p@pooler/db", r"jiule_office\.project:\w{64}@pooler/db"),
        ("shared:p@host/db", "shared:p@host/db"),
    ],
)  # fmt: skip
def test_a_new_roles_url_leads_where_the_others_do(gateways, offices):
    made = missing_from({url_name("gateway"): f"postgresql://{gateways}"})
    assert re.fullmatch(f"postgresql://{offices}", made[url_name("office")])


def test_compose_gives_each_service_its_own_secrets_and_no_others():
    services = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
    holders = {
        name: {one for one in ROLES if name in services[one]["environment"]}
        for name in WHOLE.keys() - {"POSTGRES_PASSWORD"}
    }
    assert holders.pop("JIULE_TOKEN_KEYS") == {"gateway", "office"}
    assert holders == {name: {one for one in ROLES if one.upper() in name} for name in holders}
    assert services["roles"]["environment"].keys() >= set(map(url_name, ROLES))

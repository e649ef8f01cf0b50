"""The hook's checks. tests/cluster runs the hook itself, and the commands that it names."""

import pytest

from jiule.chart.needs import Needs
from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres.roles import create_roles
from jiule.runtime.settings.secrets import Secrets


@pytest.fixture
async def site(new_site):
    return await new_site(audited=False, migrated=False)


def needs(environment, *others):
    return Needs(Secrets(environment), "games", "keys", "urls", others)


async def test_a_whole_set_lacks_nothing(site):
    assert list(needs(site.environment).lacking_secrets()) == []
    assert await needs(site.environment).lacking_roles() == []


async def test_all_that_is_lacking_is_named_at_once_and_no_value_is_shown(site):
    earlier = {name: value for name, value in site.environment.items() if "OFFICE" not in name}
    wanted = needs(earlier | {"JIULE_TOKEN_KEYS": "abc"}, "nobodys/tls.crt")
    said = "\n".join([*wanted.lacking_secrets(), *await wanted.lacking_roles()])
    named = *site.environment.keys() - earlier.keys(), "JIULE_TOKEN_KEYS", "nobodys", "jiule roles"
    commands = [f"get secret {name} -o json | jiule secrets --missing" for name in ("keys", "urls")]
    assert [one for one in (*named, *commands) if one not in said] == []
    assert '"' not in said
    assert not any(value in said for value in earlier.values())


async def test_a_secret_with_no_keys_at_all_is_not_to_be_filled_with_new_ones():
    said = "\n".join(needs({}).lacking_secrets())
    assert ("keys does not exist" in said, "--missing" in said) == (True, False)


@pytest.mark.parametrize(
    "change", ["DROP SCHEMA jiule_office", "REVOKE ALL ON SCHEMA jiule_wallet FROM jiule_office"]
)
async def test_a_role_that_can_connect_but_not_work_is_named_until_roles_is_run(site, change):
    await site.sql(change)
    (said,) = await needs(site.environment).lacking_roles()
    assert "jiule_office cannot use the schema" in said
    await create_roles(site.postgres.url(site.database), {})
    assert await needs(site.environment).lacking_roles() == []


async def test_a_wrong_password_is_a_missing_role_but_a_silent_server_is_not(site):
    url = site.environment["JIULE_OFFICE_DATABASE_URL"]
    wrong = site.environment | {"JIULE_OFFICE_DATABASE_URL": url.replace("@", "x@")}
    assert "jiule_office cannot connect" in (await needs(wrong).lacking_roles())[0]
    away = {"JIULE_OFFICE_DATABASE_URL": url.replace(f":{site.postgres.port}/", ":1/")}
    with pytest.raises(Unavailable):
        await needs(site.environment | away).lacking_roles()

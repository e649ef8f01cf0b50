"""A release and today's code never use one database together."""

import pytest

from tests.harness.command import jiule
from tests.upgrade.release import COMMITS, TODAY, choose, released, released_program


@pytest.mark.parametrize("version", COMMITS)
async def test_a_release_holds_a_migration_back_and_is_refused_after_it(
    new_site, kafka, tmp_path, version
):
    site = await new_site(kafka=kafka, audited=False, migrated=False)
    choose(site, released_program(version))
    await site.launch("dealer")
    archive = "archive", "--to", tmp_path, "--older-than-days=1"
    done = await jiule(*archive, environment=site.environment)
    assert (done.code, "jiule-dealer" in done.err) == (2, True), done.err
    assert await site.sql("SELECT FROM pg_tables WHERE schemaname = 'jiule_wallet'") == []

    await site.dealer.kill()
    choose(site, TODAY)
    await site.launch("dealer")
    serve = "serve", "dealer", "--listen=127.0.0.1:0", "--ops=127.0.0.1:0"
    done = await released(*serve, version=version, environment=site.environment)
    assert (done.code, "newer" in done.err.splitlines()[-1]) == (2, True), done.err

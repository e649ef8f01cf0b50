import asyncio
from contextlib import asynccontextmanager, closing

import asyncpg
import pytest

from jiule.runtime.errors import SetupError
from jiule.runtime.identity import VERSION
from jiule.runtime.postgres import migrate as migrations
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Lifetime
from tests.harness.command import jiule
from tests.harness.pgbouncer import pgbouncer
from tests.harness.waiting import until

NEXT_RELEASE = "COMMENT ON VIEW jiule_{}.migrations IS '0.10.0'"
LAST_RELEASE = "COMMENT ON VIEW jiule_{}.migrations IS '0.2.9'"


@pytest.fixture
async def site(new_site):
    return await new_site(audited=False, migrated=False)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(migrations, "_PARTING_SECONDS", 0)


def url_of(site, role):
    return site.environment[f"JIULE_{role.upper()}_DATABASE_URL"]


async def migrate(site, name="dealer", url=None):
    with closing(Database(url or url_of(site, name))) as database:
        await migrations.migrate(database, name)


async def release_of(site, name="dealer"):
    async with connected(url_of(site, "audit"), "psql") as connection:
        return (await releases.of_schemas(connection)).get(name)


@asynccontextmanager
async def connected(url, name):
    settings = {"application_name": name}
    connection = await asyncpg.connect(url, server_settings=settings, statement_cache_size=0)
    try:
        yield connection
    finally:
        await connection.close()


async def test_nothing_is_migrated_while_another_release_is_connected(site, impatient):
    """Even one with no migration of its own, and under a role that the dealer's cannot watch."""
    await migrate(site)
    await site.sql(LAST_RELEASE.format("dealer"))
    for name in ("jiule-gateway", "jiule-audit", "jiule", "jiule-table 0.2.0", "jiule 9.0.0"):
        async with connected(url_of(site, "gateway"), name) as other:
            with pytest.raises(releases.AnotherRelease) as refused:
                await migrate(site)
            assert f"{name} (pid {other.get_server_pid()})" in str(refused.value)
    assert await release_of(site) == "0.2.9"


async def test_our_own_release_other_programs_and_other_databases_are_no_obstacle(site):
    async with (
        connected(url_of(site, "table"), f"jiule-table {VERSION}"),
        connected(url_of(site, "audit"), "jiule-backup"),
        connected(site.postgres.url(), "jiule-table 0.2.0"),
    ):
        await migrate(site)
    assert await release_of(site) == VERSION


async def test_a_replica_with_nothing_to_migrate_starts_whoever_is_connected(site, impatient):
    await migrate(site)
    async with connected(url_of(site, "audit"), "jiule-audit"):
        await site.launch("dealer")


async def test_a_half_migrated_database_is_never_served_by_two_releases(site, impatient):
    await migrate(site, "wallet")
    await site.sql(LAST_RELEASE.format("wallet"))
    await site.launch("dealer")
    async with connected(url_of(site, "wallet"), "jiule-wallet 0.2.0"):
        await until(site.lifetime.stopping.is_set)
        with pytest.raises(SetupError, match=r"jiule-wallet 0\.2\.0"):
            await site.lifetime.run(asyncio.sleep(0))
        with pytest.raises(releases.AnotherRelease):
            await migrate(site)
    site.lifetime = Lifetime()


async def test_a_service_names_the_other_release_and_starts_once_that_has_gone(
    site, impatient, logged
):
    async with connected(url_of(site, "wallet"), "jiule-wallet 0.2.0"):
        starting = asyncio.create_task(site.launch("dealer"))
        await until(lambda: any("jiule-wallet 0.2.0" in one.get("cause", "") for one in logged))
        assert await release_of(site) is None
    await starting
    assert await release_of(site) == VERSION


async def test_what_a_pooler_keeps_of_a_stopped_release_is_no_obstacle(site, tmp_path):
    left = "SELECT FROM pg_stat_activity WHERE application_name ~ '0.2.0' AND datname = $1"
    async with pgbouncer(site.postgres, tmp_path) as port:
        dealer, table = (
            url_of(site, role).replace(f":{site.postgres.port}/", f":{port}/")
            for role in ("dealer", "table")
        )
        async with connected(table, "jiule-table 0.2.0") as old, old.transaction():
            with closing(Database(dealer)) as database:
                async with database.transaction() as connection:
                    with pytest.raises(releases.AnotherRelease, match="jiule-table"):
                        await releases.refuse_company(connection)
        async with (
            connected(dealer, "jiule-dealer 0.2.0") as one,
            connected(dealer, "jiule-dealer 0.2.0") as other,
            one.transaction(),
            other.transaction(),
        ):
            pass
        await migrate(site, url=dealer)
        assert len(await site.sql(left, site.database)) == 2
    assert await release_of(site) == VERSION


async def test_every_command_refuses_a_newer_database(site, tmp_path):
    await migrate(site)
    await site.sql(NEXT_RELEASE.format("dealer"))
    given = site.environment | {"JIULE_DATABASE_URL": site.postgres.url(site.database)}

    async def is_refused(command):
        done = await jiule(*command.split(), environment=given, cwd=tmp_path)
        assert (done.code, "newer" in done.err, "backup" in done.err) == (2, True, True), done

    commands = "audit", "archive --to=old --older-than-days=1", "recover", "retire t", "roles"
    await asyncio.gather(*map(is_refused, (*commands, "serve audit --ops=127.0.0.1:0")))
    await is_refused("up --port=0")


async def test_a_migration_that_this_release_lacks_makes_a_database_newer(site):
    await migrate(site)
    await site.sql("INSERT INTO jiule_dealer.migrations VALUES (999)")
    with pytest.raises(SetupError, match=r"newer .* migration 999"):
        await migrate(site)
    async with connected(url_of(site, "audit"), "psql") as connection:
        with pytest.raises(SetupError, match=r"newer .* migration 999"):
            await releases.refuse_newer(connection)


async def test_a_service_refuses_a_newer_schema_even_if_that_is_closed_to_it(site):
    await migrate(site, "gateway")
    await site.sql(NEXT_RELEASE.format("gateway"))
    with pytest.raises(SetupError, match=r"newer .* release 0\.10\.0"):
        await site.launch("dealer")
    assert await site.sql("SELECT FROM pg_tables WHERE schemaname = 'jiule_dealer'") == []


async def test_a_service_that_slept_through_an_upgrade_stops(site):
    await site.launch("dealer")
    await site.sql(NEXT_RELEASE.format("dealer"))
    lifetime, site.lifetime = site.lifetime, type(site.lifetime)()
    with pytest.raises(SetupError, match="newer"):
        await lifetime.run(asyncio.Event().wait())

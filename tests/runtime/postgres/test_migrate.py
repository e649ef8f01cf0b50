import os
import shutil
import sys
from contextlib import closing

import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.postgres import migrate as migrations
from jiule.runtime.postgres import releases
from jiule.runtime.postgres.database import Database
from tests.harness.command import run
from tests.harness.tools import ROOT


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("001_again.sql", "have the same number"),
        ("notes.sql", "notes.sql needs a name such as"),
        ("900_notes.sql", 'dealer/migrations/900_notes.sql: syntax error at or near "NOT"'),
    ],
)
async def test_a_bad_migration_is_named_and_nothing_is_applied(new_site, tmp_path, file, said):
    site = await new_site(audited=False, migrated=False)
    shutil.copytree(ROOT / "services", tmp_path, dirs_exist_ok=True)
    (tmp_path / "jiule/dealer/migrations" / file).write_text("NOT SQL")
    places = "--listen=127.0.0.1:0", "--ops=127.0.0.1:0"
    environment = {**site.environment, "PYTHONPATH": os.fspath(tmp_path)}
    done = await run(
        sys.executable, "-m", "jiule", "serve", "dealer", *places, environment=environment
    )
    assert done.code == 2
    assert said in done.err.splitlines()[-1]
    assert await site.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'jiule_dealer'") == []


async def test_a_migration_that_waits_for_a_long_reader_gives_way(new_site, tmp_path, monkeypatch):
    site = await (await new_site(audited=False)).launch("dealer")
    (more := tmp_path / "900_more.sql").write_text("ALTER TABLE jiule_dealer.keys ADD more text")
    scripts = releases.scripts_of("dealer") | {900: more}
    monkeypatch.setattr(releases, "scripts_of", lambda _: scripts)
    with closing(Database(site.environment["JIULE_DEALER_DATABASE_URL"])) as database:
        async with database.transaction(60, snapshot=True) as reader:
            await reader.execute("SELECT FROM jiule_dealer.keys")
            with pytest.raises(Unavailable, match="lock timeout"):
                await migrations.migrate(database, "dealer")
        await migrations.migrate(database, "dealer")
    assert await site.sql("SELECT more FROM jiule_dealer.keys") == []

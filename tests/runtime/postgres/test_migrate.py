import os
import shutil
import sys

import pytest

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
    site = await new_site(audited=False)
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

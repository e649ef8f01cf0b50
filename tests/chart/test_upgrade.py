"""When the hook stops play. tests/cluster shows how it does so."""

import asyncpg
import pytest

from jiule.chart.needs import Needs
from jiule.chart.upgrade import prepare
from jiule.runtime.errors import SetupError
from jiule.runtime.identity import VERSION
from jiule.runtime.settings.secrets import Secrets


class Running:
    def __init__(self, image, release):
        self.image, self.release, self.stopped = image, release, False

    async def images(self):
        return {self.image}

    async def releases(self):
        return {self.release}

    async def stop(self):
        self.stopped = True


async def is_stopped(site, image, release="0.2.0"):
    needs = Needs(Secrets(site.environment), "games", "keys", "urls", ())
    await prepare(running := Running(image, release), needs, "new", None)
    return running.stopped


async def test_only_an_earlier_release_is_stopped_and_never_during_a_backup(new_site):
    site = await new_site(audited=False)
    assert not await is_stopped(site, "rebuilt")
    await site.sql("COMMENT ON VIEW jiule_wallet.migrations IS NULL")
    assert [await is_stopped(site, image) for image in ("old", "new")] == [True, True]
    assert not await is_stopped(site, "new", VERSION)
    named = {"application_name": "pg_dump"}
    backup = await asyncpg.connect(site.postgres.url(site.database), server_settings=named)
    with pytest.raises(SetupError, match="pg_dump"):
        await is_stopped(site, "old")
    await backup.close()

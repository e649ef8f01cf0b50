"""Servers that begin on a release, and go on with today's code."""

import asyncio
from contextlib import asynccontextmanager

from tests.books import test_platform
from tests.harness.site import GRANT
from tests.harness.waiting import until
from tests.upgrade.release import TODAY, choose, released_program

ISSUER = {key: test_platform.EXTERNAL[key] for key in ("issuer", "audience", "public_key")}
EVERY_WAY_IN = {
    "starting_coins": GRANT,
    "accounts": {"guests": True, "passwords": True, "external": ISSUER},
}


async def site_on(version, new_site, kafka, **settings):
    site = await new_site(kafka=kafka, migrated=False, **settings)
    choose(site, released_program(version))
    start = site.launch

    async def reaches_its_peers():
        answers = [await site.operate("GET", f"/v1/{one}") for one in ("ledger", "rooms")]
        answers.append(await site.ask("GET", "/v1/dealer/keys"))
        return all(status != 503 for status, _ in answers)

    async def launch():
        """A gateway that started before its peers waits a moment before it tries them again."""
        await start()
        await until(reaches_its_peers)
        return site

    site.launch = launch
    return await site.launch()


async def kill_all(site):
    """The next launch is of today's code."""
    await asyncio.gather(*(replica.kill() for replica in site.everyone))
    choose(site, TODAY)


@asynccontextmanager
async def running(*command, **options):
    """Runs it until the block ends."""
    process = await asyncio.create_subprocess_exec(*command, stdout=-1, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


async def said_after(process, word):
    """What `jiule up` prints after that word, such as its URL after `ready`."""
    async for line in process.stdout:
        if line.startswith(f"{word} ".encode()):
            return line.decode().split()[1]
    raise AssertionError(f"it ended without saying {word}")

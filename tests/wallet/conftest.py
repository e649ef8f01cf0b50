import pytest

from tests.harness.till import Till


@pytest.fixture
async def till(new_site):
    options = {"starting_coins": 100, "daily_top_up": {"coins": 7, "below": 500}}
    return await Till.at(await new_site(replicas={"wallet": 2}, **options))

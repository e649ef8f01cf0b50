import secrets

import pytest

from jiule.local.postgres import Postgres
from tests.web.conftest import browser, look, visit

__all__ = ["browser", "look", "visit"]


@pytest.fixture(scope="session")
async def postgres(tmp_path_factory):
    """With the settings of `jiule up`, since its speed is what is tested."""
    server = Postgres(tmp_path_factory.mktemp("postgres"), secrets.token_hex(16))
    await server.start(max_connections="400")
    yield server
    await server.stop()

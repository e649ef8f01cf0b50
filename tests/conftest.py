import asyncio
import functools
import inspect
import logging
import os
import secrets
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
# Or every process that a test starts would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest
import structlog
import uvloop
from hypothesis import settings

from jiule.local.kafka import Kafka
from jiule.runtime.process.garbage import tune_collector
from jiule.runtime.process.logs import configure_logs
from tests.harness.postgres import QuickPostgres
from tests.harness.site import Site

pytest_plugins = ["tests.harness.workers"]
sys.dont_write_bytecode = False
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    return {"uvloop": uvloop.new_event_loop}


def pytest_collection_modifyitems(items):
    """An async test that hangs fails at the line that it was waiting on."""

    def bounded(test):
        @functools.wraps(test)
        async def run(**fixtures):
            async with asyncio.timeout(int(os.environ.get("TEST_SECONDS", "150"))):
                await test(**fixtures)

        return run

    for item in items:
        if inspect.iscoroutinefunction(item.obj):
            item.obj = bounded(item.obj)


def pytest_collection_finish():
    tune_collector(many_sockets=False)


@pytest.fixture(autouse=True)
def logged(caplog):
    """What services in this process log. Any error fails the test."""
    yield _LOGGED
    errors = [entry for entry in _LOGGED if entry["level"] == "error"]
    errors += [one for one in caplog.get_records("call") if one.levelno >= logging.ERROR]
    _LOGGED.clear()
    assert not errors


_LOGGED = []


def _keep(_, level, entry):
    _LOGGED.append({**entry, "level": level})
    return entry


configure_logs("info")
logging.getLogger().handlers.clear()
structlog.configure(
    processors=[_keep, *structlog.get_config()["processors"]],
    logger_factory=structlog.PrintLoggerFactory(),
)


@pytest.fixture(scope="session")
async def postgres(tmp_path_factory):
    server = QuickPostgres(tmp_path_factory.mktemp("postgres"), secrets.token_hex(16))
    await server.start()
    yield server
    await server.stop()


@pytest.fixture(scope="session")
async def kafka(request, tmp_path_factory):
    """Only its address may be used, since other workers share it."""
    if worker := getattr(request.config, "workerinput", None):
        yield SimpleNamespace(address=worker["kafka"])
        return
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    await broker.start()
    yield broker
    await broker.stop()


@asynccontextmanager
async def _sites(postgres, tmp_path_factory):
    async with AsyncExitStack() as stack:
        made = []

        async def new_site(server=postgres, audited=True, **options):
            site = Site(server, tmp_path_factory.mktemp("site"), **options)
            if isinstance(server, QuickPostgres):
                stack.push_async_callback(server.drop, site.database)
            made.append((await stack.enter_async_context(site), audited))
            return site

        yield new_site
        for site, audited in made:
            assert not audited or await site.faults() == []
            assert site.errors_logged() == []


@pytest.fixture
async def new_site(postgres, tmp_path_factory):
    """Makes sites, which must end with a clean audit and no error in their logs."""
    async with _sites(postgres, tmp_path_factory) as make:
        yield make


@pytest.fixture(scope="module")
async def module_site(postgres, tmp_path_factory):
    async with _sites(postgres, tmp_path_factory) as make:
        yield make

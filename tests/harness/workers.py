"""A pytest plugin that chooses a suite's tests, and spreads them over the workers."""

import asyncio
import os
import tempfile
import zlib
from pathlib import Path

import pytest

from jiule.local.kafka import Kafka
from tests.suites import SUITES, suite_of

_BROKER = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--suite", choices=SUITES, help="What runs if no path is given.")


def pytest_ignore_collect(collection_path, config):
    if not config.option.suite or config.args_source is pytest.Config.ArgsSource.ARGS:
        return None
    is_tests = collection_path.match("test_*.py")
    return is_tests and suite_of(collection_path) != config.option.suite


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        # Linux shares the CPU among sessions, and each server that a test starts has its own.
        os.setsid()


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        for item in filter(_shares_a_fixture, items):
            item.add_marker(pytest.mark.xdist_group(str(item.path)))
        items.sort(key=_turn)


def _shares_a_fixture(item):
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    return any(definitions[-1].scope == "module" for definitions in fixtures)


def _turn(item):
    """Whole files go first, and tests that only compute go last, to fill the gaps.

    Those between are scattered, since neighbours in a file would all start processes at once.
    """
    if _shares_a_fixture(item):
        return 0, 0
    is_async = item.get_closest_marker("asyncio")
    return (1, zlib.crc32(item.nodeid.encode())) if is_async else (2, 0)


def pytest_xdist_auto_num_workers(config):
    per_core = SUITES[config.option.suite or "main"].workers_per_core
    return min(int(per_core * len(os.sched_getaffinity(0))), 8)


def pytest_configure_node(node):
    if _BROKER not in node.config.stash:
        folder = tempfile.TemporaryDirectory(prefix="jiule-kafka-")
        node.config.add_cleanup(folder.cleanup)
        broker = node.config.stash[_BROKER] = Kafka(Path(folder.name))
        node.config.add_cleanup(lambda: asyncio.run(broker.stop()))
    node.workerinput["kafka"] = node.config.stash[_BROKER].address


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """The workers share one broker, which starts while they collect."""
    if broker := session.config.stash.get(_BROKER, None):
        asyncio.run(broker.start())

"""A pytest plugin that chooses a suite's tests, and spreads them over the workers."""

import asyncio
import os
import tempfile
from pathlib import Path

import pytest

from jiule.local.kafka import Kafka
from tests.suites import SUITES, suite_of

# A test that needs one of these tends to take longer than one that needs only the next.
DEAREST_FIRST = "kafka", "browser", "postgres"
_BROKER = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--suite", choices=SUITES, help="What runs if no path is given.")


def pytest_ignore_collect(collection_path, config):
    if not config.option.suite or config.args_source is pytest.Config.ArgsSource.ARGS:
        return None
    is_tests = collection_path.match("test_*.py")
    return is_tests and suite_of(collection_path) != config.option.suite


def pytest_collection_modifyitems(config, items):
    """Tests that share a module's fixture stay together. The rest go to any worker."""
    if not hasattr(config, "workerinput"):
        return
    for item in items:
        fixtures = item._fixtureinfo.name2fixturedefs.values()
        if any(definitions[-1].scope == "module" for definitions in fixtures):
            item.add_marker(pytest.mark.xdist_group(str(item.path)))
    items.sort(key=lambda item: [name not in item.fixturenames for name in DEAREST_FIRST])


def pytest_xdist_auto_num_workers():
    """A test that plays spends about half of its time waiting for a round."""
    return min(2 * len(os.sched_getaffinity(0)), 8)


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

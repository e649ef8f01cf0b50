import functools

import pytest

from tests.harness.console import Console


@pytest.fixture
def enter(visit, site):
    return functools.partial(Console.open, visit, site)

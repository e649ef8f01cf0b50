import pytest

from jiule.table.monitoring import load
from tests.harness.site import room
from tests.harness.waiting import until


@pytest.mark.parametrize(
    ("own_core", "all_cores", "connections", "expected"),
    [(0.9, 0.2, 0.1, 0.9), (0.4, 0.85, 0.1, 0.85), (0.05, 1, 0.1, 0.1), (0.1, 0.1, 0.95, 0.95)],
)
def test_the_load_is_whatever_runs_out_first(own_core, all_cores, connections, expected):
    assert load.load_of(own_core, all_cores, connections) == expected


async def test_the_overview_says_when_many_tables_are_near_capacity(new_site, monkeypatch):
    async def percent():
        return (await site.operate("GET", "/v1/health"))[1].get("tablesLoadPercent")

    monkeypatch.setattr(load, "_SAMPLE_SECONDS", 0.02)
    monkeypatch.setattr(load, "load_of", lambda *_: 0.87)
    site = await (await new_site(rooms=[room(betting=60)])).launch()
    assert await percent() is None
    await site.operate("POST", "/v1/rooms/t", {"settings": {"tables": 10}})
    assert await until(percent) == 87

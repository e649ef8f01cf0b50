import asyncio
from types import SimpleNamespace

from jiule.office.exports import pace


async def test_an_export_waits_for_a_request_but_not_for_ever(monkeypatch):
    async def pages():
        yield list(range(600))

    async def export():
        async for rows in ours.rows(pages(), SimpleNamespace(transport=True)):
            written.extend(rows)

    ours, written = pace.Pace(), []
    with ours.ahead_of_exports():
        await export()
    assert written == list(range(600))

    monkeypatch.setattr(pace, "_MOST_PATIENCE_SECONDS", 60)
    written.clear()
    with ours.ahead_of_exports():
        exporting = asyncio.create_task(export())
        await asyncio.sleep(0.1)
        assert not written
    await exporting
    assert written == list(range(600))

"""The table service's clock runs an hour fast, and is then corrected."""

import pytest

from jiule.v1 import game_pb2 as pb
from tests.harness.site import room
from tests.harness.tools import unpacked
from tests.harness.waiting import until


@pytest.fixture
async def site(new_site, kafka, tmp_path):
    site = await new_site(kafka=kafka, rooms=[room(waiting=0.5, betting=4, reveal=4)])
    site.clock = tmp_path / "clock"
    set_clock(site, "+1h")
    site.table.environment = {
        "LD_PRELOAD": str(next(unpacked("libfaketime").rglob("libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(site.clock),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
    return await site.launch()


def set_clock(site, offset):
    site.clock.with_suffix(".new").write_text(offset)
    site.clock.with_suffix(".new").replace(site.clock)


async def test_it_plays_on_after_a_reveal_and_says_so_if_it_must_wait(site):
    player = await site.player("t")

    async def metric_passes(name, least):
        return await site.table.metric(f"jiule_{name}") > least

    await until(lambda: metric_passes("clock_skew_seconds", 3500))
    before = await player.wait_for_phase("t", pb.PHASE_BETTING)
    await player.wait_for_phase("t", pb.PHASE_REVEAL)
    set_clock(site, "+0")
    after = await player.wait_for_phase("t", pb.PHASE_BETTING, before.round)
    assert before.closes_at_ms - after.closes_at_ms > 3_500_000
    await until(lambda: metric_passes("clock_jumps_total", 0))

    # The time of the close is under the commitment, so a round that has begun waits for it.
    waiting = await player.wait_for_phase("t", pb.PHASE_BETTING, player.tables["t"].round)
    assert not (await player.bet("t", waiting.round, pb.AREA_SHUN, 100)).refusal
    set_clock(site, "-1h")
    await player.wait_for(lambda: player.tables["t"].delayed)
    assert await metric_passes("round_overdue_seconds", 3500)
    assert "the clock was put back" in site.table.log.read_text()
    set_clock(site, "+0")
    assert abs((await player.wait_for_result("t", waiting.round)).net) == 100

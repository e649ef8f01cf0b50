import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from jiule.local.children import free_port
from jiule.v1 import game_pb2 as pb
from tests.harness.crowd import playing
from tests.harness.site import room
from tests.harness.waiting import until


async def test_a_slow_round_names_its_step_in_the_log_a_histogram_and_a_trace(new_site, logged):
    spans, app, port = [], web.Application(), free_port()

    async def collect(request):
        for one in ExportTraceServiceRequest.FromString(await request.read()).resource_spans:
            spans.extend(one.scope_spans[0].spans)
        return web.Response()

    app.router.add_post("/v1/traces", collect)
    await (collector := web.AppRunner(app)).setup()
    await web.TCPSite(collector, "127.0.0.1", port).start()
    tracing = {"endpoint": f"http://127.0.0.1:{port}/v1/traces"}
    site = await (await new_site(rooms=[room()], tracing=tracing)).launch()

    async def is_two_seconds_late():
        return await site.table.metric("jiule_round_overdue_seconds") > 2

    async with playing(site) as bets_flow:
        round = (await bets_flow()).round
        await site.dealer.stop()
        await until(is_two_seconds_late)
        await site.dealer.launch()
    (slow,) = (one for one in logged if one["event"] == "round slow" and one["seconds"] > 2)
    assert slow["round_id"] in (f"t/{round}", f"t/{round + 1}")
    assert slow["step"] in ("seal", "deal", "commit")
    assert slow["waited_for"].startswith("the dealer, which last said: UNAVAILABLE")
    assert await site.table.metric("jiule_round_step_seconds_sum", step=slow["step"]) > 2

    await site.table.stop()
    await collector.cleanup()
    (whole,) = (one for one in spans if one.attributes[0].value.string_value == slow["round_id"])
    steps = [one for one in spans if one.parent_span_id == whole.span_id]
    assert {one.name for one in steps} >= {"commit", "open", "close", "seal", "deal", "decide"}
    longest = max(steps, key=lambda one: one.end_time_unix_nano - one.start_time_unix_nano)
    assert longest.name == slow["step"]


@pytest.mark.parametrize("new_owner", [False, True])
async def test_a_slow_save_in_the_reveal_is_logged_at_once(new_site, logged, new_owner):
    site = await (await new_site(rooms=[room(reveal=600)])).launch()
    player = await site.player("t")
    await player.wait_for_phase("t", pb.PHASE_REVEAL)
    if new_owner:
        await site.table.stop()
        await site.table.launch()
    await site.sql(
        """CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_sleep(1.1); RETURN NEW; END';
           CREATE TRIGGER dawdle BEFORE UPDATE OF state ON jiule_table.tables
           FOR EACH ROW EXECUTE FUNCTION dawdle()"""
    )
    await player.apply_to_bank("t")
    slow = [one for one in logged if one["event"] == "round slow"][-1]
    assert (slow["round_id"], slow["step"], slow["waited_for"]) == ("t/1", "save", "PostgreSQL")


async def test_a_collector_that_is_away_is_reported_once(new_site, logged, caplog, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")
    tries, app, port = [], web.Application(), free_port()

    async def refuse(request):
        tries.append(request)
        return web.Response(status=404)

    app.router.add_post("/v1/traces", refuse)
    await (collector := web.AppRunner(app)).setup()
    await web.TCPSite(collector, "127.0.0.1", port).start()
    tracing = {"endpoint": f"http://127.0.0.1:{port}/"}
    site = await (await new_site(rooms=[room(betting=0.3)], tracing=tracing)).launch()
    await until(lambda: len(tries) > 2)
    await site.table.stop()
    await collector.cleanup()
    assert sum(one.get("dependency") == "trace collector" for one in logged) == 1
    assert caplog.text.count("code: 404") == 1
    caplog.clear()

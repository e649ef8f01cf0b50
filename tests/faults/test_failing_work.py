"""Work that always fails shows in the log, once, and in the metric that the alert watches."""

import asyncio

from tests.harness.play import fresh, verdict
from tests.harness.site import room
from tests.harness.waiting import until


async def test_a_batch_and_a_loop_that_keep_failing_are_counted_and_logged_once(new_site, logged):
    site = await (await new_site(rooms=[room(waiting=2, betting=60)])).launch()
    player = await site.player("t")
    state = await fresh(player)
    await site.sql(
        """CREATE FUNCTION jiule_wallet.fail() RETURNS trigger LANGUAGE plpgsql
               AS $$ BEGIN RAISE disk_full USING MESSAGE = 'no room'; END $$;
           CREATE TRIGGER failing BEFORE UPDATE ON jiule_wallet.feed
               EXECUTE FUNCTION jiule_wallet.fail();
           CREATE TRIGGER failing BEFORE INSERT ON jiule_wallet.bets
               EXECUTE FUNCTION jiule_wallet.fail()"""
    )
    # Its grant is a transfer that has yet to be numbered.
    await site.ask("POST", "/v1/guests", {})
    betting = asyncio.create_task(player.bet("t", state.round, 1, 100))
    for replica, work in ((site.wallet, "numbering the feed"), (site.gateway, "placing bets")):

        async def has_failed_again(replica=replica, work=work):
            return await replica.metric("jiule_work_failures_total", work=work) > 1

        await until(has_failed_again)
        assert [one["event"] for one in logged if one.get("work") == work] == ["work failing"]
        assert any("no room" in one["cause"] for one in logged if one.get("work") == work)
    await site.sql("DROP FUNCTION jiule_wallet.fail CASCADE")
    assert verdict(await betting) == "ACCEPTED"

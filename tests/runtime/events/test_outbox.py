import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.events.bus import Topic
from jiule.runtime.events.outbox import Outbox
from jiule.runtime.postgres.migrate import open_database
from jiule.runtime.process.service import Addresses, Service
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets
from tests.harness.waiting import until


@pytest.fixture
async def backlog(new_site):
    """Three events that are too old, a day's 100, and one that is new."""
    site = await new_site(audited=False)
    secrets = Secrets(site.environment)
    service = Service("wallet", Settings(), secrets, Addresses("", ""), site.lifetime)
    async with service.stack:
        outbox = Outbox(service, await open_database(service), site.bus)
        for hours, count in ((49, 3), (24, 100), (0, 1)):
            await site.sql(
                f"""INSERT INTO jiule_wallet.outbox (topic, key, payload, created_at)
                    SELECT 'ledger', '', '{hours}', now() - interval '{hours} hours'
                    FROM generate_series(1, {count})"""
            )
        yield site, service, outbox


async def test_a_new_event_does_not_queue_behind_a_backlog(backlog):
    (site, _, outbox), heard = backlog, []
    site.bus.subscribe({Topic.LEDGER: heard.append})
    while await outbox.drain_once():
        pass
    assert heard == [b"0", *[b"49"] * 3, *[b"24"] * 100]


async def test_while_kafka_is_away_only_events_past_the_bound_are_dropped(backlog, logged):
    site, service, outbox = backlog

    async def away(_):
        raise Unavailable

    site.bus.publish = away
    service.background(outbox.drain_for_ever())
    await until(lambda: [one for one in logged if one["event"] == "events dropped"])
    assert service.metrics.get_sample_value("jiule_outbox_dropped_events_total") == 3
    assert len(await site.sql("SELECT FROM jiule_wallet.outbox")) == 101

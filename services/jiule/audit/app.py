"""The audit as a service: it runs on a schedule, and reports through metrics and logs."""

import asyncio
from typing import Final

import asyncpg

from jiule.audit.auditor import Auditor
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.events.bus import Bus
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import until_migrated
from jiule.runtime.postgres.roles import AUDITED
from jiule.runtime.process.logs import Outage
from jiule.runtime.process.service import Service

_FAULTS_LOGGED: Final = 20


async def start(service: Service, bus: Bus) -> None:
    database = Database(service.secrets.database_url("audit"), 1, "jiule-audit")
    service.stack.callback(database.close)
    auditor = Auditor(database, service.settings.beacon.chain.to_chain())
    service.background(_audit_for_ever(service, database, auditor))


async def _audit_for_ever(service: Service, database: Database, auditor: Auditor) -> None:
    faults = service.gauge(
        "audit_faults", "Faults that the last audit found, and nobody has examined."
    )
    finished = service.gauge("audit_finished_timestamp_seconds", "When the last audit finished.")
    outage = Outage(service.log, "postgresql")
    while True:
        await until_migrated(service, database, *AUDITED)
        try:
            report = await auditor.run()
        except (Unavailable, SetupError) as error:
            outage.failed(error)
            await asyncio.sleep(2)
            continue
        outage.ended()
        faults.set(len(report.faults))
        finished.set_to_current_time()
        for fault in report.faults[:_FAULTS_LOGGED]:
            service.log.error("audit fault", fault=fault)
        if report.unrecorded:
            service.log.warning("the console will not show this audit", why=report.unrecorded)
        else:
            await _tell_the_console(service, database)
        await asyncio.sleep(service.settings.audit_seconds)


async def _tell_the_console(service: Service, database: Database) -> None:
    """The audit goes on if it cannot, as on a standby."""
    try:
        async with database.statements() as connection:
            await connection.execute(
                """UPDATE jiule_wallet.last_audit SET finished_at_ms = jiule_wallet.now_ms(),
                       next_at_ms = jiule_wallet.now_ms() + $1::bigint""",
                round(1000 * service.settings.audit_seconds),
            )
    except (Unavailable, asyncpg.SyntaxOrAccessError) as error:
        service.log.warning("the console will not show this audit", why=str(error))

"""Wires the operator API and the console, which are served on a port of their own."""

from aiohttp import web

from jiule.gateway.admin.action_log import ActionLog
from jiule.gateway.admin.credentials import Credentials
from jiule.gateway.admin.exports.process import Exporter
from jiule.gateway.admin.exports.progress import Progress
from jiule.gateway.admin.handlers.bots import Bots
from jiule.gateway.admin.handlers.care import Care
from jiule.gateway.admin.handlers.coins import Coins
from jiule.gateway.admin.handlers.faults import Faults
from jiule.gateway.admin.handlers.health import Health
from jiule.gateway.admin.handlers.lookups import Lookups
from jiule.gateway.admin.handlers.reports import Reports
from jiule.gateway.admin.handlers.rooms import Rooms
from jiule.gateway.admin.handlers.staff import Staff
from jiule.gateway.admin.handlers.timeline import Timelines
from jiule.gateway.admin.routes import OperatorRoutes
from jiule.gateway.admin.sign_in import SignInRoutes
from jiule.gateway.identity.accounts import Accounts
from jiule.gateway.identity.directory import Directory
from jiule.gateway.identity.subjects import Subjects
from jiule.gateway.peers import Peers
from jiule.gateway.play.hub import Hub
from jiule.gateway.web.page import Page
from jiule.gateway.web.problems import as_problems
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import staff_pool
from jiule.runtime.process.service import Service


def admin_app(
    service: Service,
    database: Database,
    peers: Peers,
    hub: Hub,
    accounts: Accounts,
    subjects: Subjects,
    installation_id: str,
) -> web.Application:
    """What only reads has connections and names of its own, and leaves play's alone."""
    settings, lookups = service.settings, staff_pool(service)
    directory = Directory(lookups, settings.accounts, kept_seconds=0)
    log = ActionLog(database, service.log)
    handlers = [
        Health(lookups, peers, hub, directory),
        Lookups(settings, lookups, peers, hub, directory),
        Timelines(lookups, peers),
        Progress(lookups),
        Reports(settings, peers, directory, hub.rooms),
        Staff(settings, lookups, peers),
        Care(settings, database, peers),
        Coins(database, peers, subjects),
        Rooms(peers, hub),
        Bots(accounts),
        Faults(peers),
    ]
    credentials = Credentials(settings, database, peers)
    exporter = Exporter(service, credentials)
    api = OperatorRoutes(settings, credentials, log, subjects, handlers, exporter)
    app = web.Application(
        middlewares=[as_problems(service.log)], client_max_size=settings.limits.body_bytes
    )
    app.on_response_prepare.append(_add_headers)
    # The console's files hold no data, and its first screen asks for a token.
    console = Page("console", installation_id, [])
    sign_in = SignInRoutes(settings.staff.sign_in, peers, log)
    app.add_routes([*api.routes(), *sign_in.routes(), *console.routes()])
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")

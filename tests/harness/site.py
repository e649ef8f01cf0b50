"""Any number of replicas of the services, in this process or apart, on a database of their own."""

import asyncio
import json
import os
import secrets
import signal
from contextlib import AsyncExitStack, closing

import aiohttp
import asyncpg
from prometheus_client.parser import text_string_to_metric_families

from jiule.audit.auditor import Auditor
from jiule.bootstrap import running
from jiule.client import Client
from jiule.local.service_process import ServiceProcess
from jiule.runtime.events.bus import MemoryBus
from jiule.runtime.postgres.database import Database
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.settings.model import SERVICES, Settings
from jiule.runtime.settings.operators import hash_of
from jiule.runtime.settings.secrets import KEY_NAMES, Secrets
from tests.harness.postgres import PASSWORDS, QuickPostgres
from tests.harness.waiting import until

OPERATOR_TOKENS = {scope: secrets.token_hex(32) for scope in ("read", "transfers", "all")}
OPERATORS = [
    {"name": scope, "scope": scope, "token_sha256": hash_of(token)}
    | ({"ceiling": 1000} if scope == "transfers" else {})
    for scope, token in OPERATOR_TOKENS.items()
]
GRANT = 200_000_000


def room(id="t", waiting=0.4, betting=2.5, reveal=0.4, **more):
    seconds = {"waiting_seconds": waiting, "betting_seconds": betting, "reveal_seconds": reveal}
    return {"id": id, **seconds, **more}


class Replica(ServiceProcess):
    def __init__(self, site, name, number):
        super().__init__(name)
        self.site = site
        self.environment = {}
        self.arguments = []
        self.log = site.folder / f"{name}-{number}.log"
        self.url = f"http://{self.address}"
        self.port = int(self.address.split(":")[1])
        self._inside = AsyncExitStack()

    async def launch(self):
        site, environment = self.site, {**self.site.environment, **self.environment}
        if site.apart:
            config = self.log.with_suffix(".json")
            config.write_text(json.dumps(site.settings))
            await self.start(config, {**os.environ, **environment}, *self.arguments, log=self.log)
            await self.until_ready()
        else:
            addresses = Addresses(self.address, self.ops)
            settings = Settings.model_validate(site.settings)
            service = Service(self.name, settings, Secrets(environment), addresses, site.lifetime)
            await self._inside.enter_async_context(running(service, site.bus))

    async def stop(self):
        await self._inside.aclose()
        await super().stop()

    async def kill(self):
        self.child.process.kill()
        await self.child.wait()

    def pause(self):
        self.child.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.child.process.send_signal(signal.SIGCONT)

    async def metrics_text(self):
        async with self.site.http.get(f"http://{self.ops}/metrics") as answer:
            return await answer.text()

    async def metric(self, name, **labels):
        families = text_string_to_metric_families(await self.metrics_text())
        samples = [sample for family in families for sample in family.samples]
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )


class Site:
    """With `kafka`, each replica is a process of its own.

    With `migrated=False`, the database is sure to begin with nothing but its roles.
    """

    def __init__(self, postgres, folder, kafka=None, replicas=None, migrated=True, **settings):
        self._copied = migrated and isinstance(postgres, QuickPostgres)
        self.postgres, self.folder, self.apart = postgres, folder, kafka is not None
        self.database = f"test_{secrets.token_hex(6)}"
        self.replicas = {
            name: [Replica(self, name, number) for number in range(count)]
            for name, count in {**dict.fromkeys(SERVICES, 1), **(replicas or {})}.items()
        }
        self.left_out = set()
        firsts = (self.replicas[name][0] for name in SERVICES)
        self.wallet, self.dealer, self.table, self.gateway, self.office = firsts
        peers = {name: [one.address for one in self.replicas[name]] for name in SERVICES[:3]}
        self.settings = {"rooms": [room()], "operators": OPERATORS, "peers": peers, **settings}
        if kafka:
            topics = {"topic_prefix": self.database, "partitions": 2}
            self.settings["kafka"] = {"servers": [kafka.address], **topics}
        self.environment = {name: secrets.token_hex(32) for name in KEY_NAMES}
        self.environment |= postgres.role_urls(self.database, PASSWORDS)
        self.url = self.gateway.url
        self.urls = [gateway.url for gateway in self.replicas["gateway"]]
        self.lifetime, self.bus, self.stack = Lifetime(), MemoryBus(), AsyncExitStack()

    @property
    def everyone(self):
        names = (name for name in self.replicas if name not in self.left_out)
        return [replica for name in names for replica in self.replicas[name]]

    async def __aenter__(self):
        if self._copied:
            await self.postgres.copy_template(self.database)
        else:
            await self.postgres.prepare(self.database, PASSWORDS)
        self.http = await self.stack.enter_async_context(aiohttp.ClientSession())
        return self

    async def __aexit__(self, *_):
        await self.stack.aclose()
        if self.apart:
            await asyncio.gather(*(replica.stop() for replica in self.everyone))
        for replica in reversed(self.everyone):
            await replica.stop()
        # Raises whatever took a background task down.
        await self.lifetime.run(asyncio.sleep(0))

    async def launch(self, *names):
        chosen = [one for one in self.everyone if one.name in names or not names]
        if self.apart:
            await asyncio.gather(*(replica.launch() for replica in chosen))
        else:
            for replica in chosen:
                await replica.launch()
        return self

    async def restart(self, *names):
        """gRPC rests a moment after a refused connection, so this waits for the wallet too."""
        for name in reversed(names):
            await self.replicas[name][0].stop()
        for name in names:
            await self.replicas[name][0].launch()

        async def reaches_the_wallet():
            return (await self.operate("GET", "/v1/operators"))[0] != 503

        await until(reaches_the_wallet)

    async def player(self, table_id=None, urls=None, name=None):
        client = await self.stack.enter_async_context(await Client.guest(urls or self.urls, name))
        if table_id:
            await client.join(table_id)
        return client

    async def ask(self, method, path, body=None, token=None, url=None, **options):
        """Returns the status and the JSON."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        headers |= options.pop("headers", {})
        url = (url or self.url) + path
        async with self.http.request(method, url, json=body, headers=headers, **options) as answer:
            is_json = answer.content_type.endswith("json")
            return answer.status, await (
                answer.json(content_type=None) if is_json else answer.read()
            )

    async def operate(self, method, path, body=None, scope="all"):
        body = body if method == "GET" else {"reason": "a test", **(body or {})}
        return await self.ask(method, path, body, OPERATOR_TOKENS[scope], self.office.url)

    async def sql(self, query, *arguments):
        connection = await asyncpg.connect(self.postgres.url(self.database), ssl=False)
        try:
            if ";" in query:
                return await connection.execute(query)
            return await connection.fetch(query, *arguments)
        finally:
            await connection.close()

    async def postgres_sql(self, statement):
        """From outside this site's database."""
        connection = await asyncpg.connect(self.postgres.url(), ssl=False)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()

    async def faults(self):
        chain = Settings.model_validate(self.settings).beacon.chain.to_chain()
        with closing(Database(self.environment["JIULE_AUDIT_DATABASE_URL"])) as database:
            return (await Auditor(database, chain).run()).faults

    def logs(self):
        return "".join(one.log.read_text() for one in self.everyone if one.log.exists())

    def errors_logged(self):
        bad = '"level": "error"', "Traceback", "BlockingIOError"
        return [line for line in self.logs().splitlines() if any(word in line for word in bad)]

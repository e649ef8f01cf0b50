"""values-production.yaml with real neighbours, from the last release to today's code."""

import asyncio
import os
import re
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

import asyncpg
import yaml

from jiule.client import Client
from jiule.client.web import WebError, new_session, request
from jiule.runtime.settings.operators import hash_of
from jiule.v1.play_pb2 import Session
from tests.cluster import neighbours
from tests.cluster.neighbours import NODE, certificate, work
from tests.cluster.release import RELEASE, SERVICES, Release
from tests.cluster.stalls import Stalls
from tests.harness.bookkeeper import Bookkeeper, patiently, stop_and_check
from tests.harness.command import jiule, run
from tests.harness.play import fresh
from tests.harness.relay import Beacon, Relay
from tests.harness.site import GRANT, room
from tests.harness.tools import CRDS, ROOT
from tests.harness.waiting import until
from tests.upgrade.release import release_folder, released

HOST = "play.example.com"
TODAY = "-f", ROOT / "helm/jiule/values-production.yaml"
OWN_SECRETS = "jiule-keys", "jiule-database-urls"


class Production(Release):
    async def play_through(self):
        await self.start_neighbours()
        await self.make_secrets()
        chart = release_folder() / "helm/jiule"
        await self.apply("-f", chart / "values-production.yaml", chart=chart)
        self.say("installed the last release with its production values")
        await self.seat_players()
        await self.upgrade()
        await fresh(self.stalls.client)
        await self.databases.fail_over()
        await self.bets_flow("the database failed over")
        await self.report_stall("the failover")
        await self.outage()
        await self.archive()
        tested = await self.do("helm", "test", RELEASE, "--logs")
        assert "played t round" in tested, tested
        self.say("helm test placed a bet, though there are no guests and no free coins")
        counts = await stop_and_check(self.keepers, self.tasks, 1, self.beacon.chain)
        self.say(f"every player's record is right: {counts}")
        await self.audit()

    async def start_neighbours(self):
        if CRDS.exists():
            await self.do("kubectl", "apply", "--server-side", "-f", CRDS)
            await self.do("kubectl", "wait", "--for=condition=Established", "crd", "--all")
            for name in ("cloudnative-pg", "strimzi"):
                example = ROOT / f"deploy/examples/{name}.yaml"
                await self.do(
                    "kubectl", "apply", "--dry-run=server", "--validate=strict", "-f", example
                )
            self.say("the API server accepts the examples")
        else:
            self.say("with no definitions beside the checkout, the HTTPRoute is left out")
        # This is the throwaway node's own copy of the file.
        with Path("/etc/hosts").open("a") as hosts:
            hosts.write(f"{NODE} {HOST}\n")
        self.databases, self.issuer = neighbours.Databases(self), neighbours.Issuer()
        self.beacon, self.kafka_password = Beacon(), secrets.token_hex(16)
        relay = await self.stack.enter_async_context(Relay(self.beacon, host=NODE))
        await asyncio.gather(
            self.databases.start(),
            self.issuer.start(self),
            neighbours.start_kafka(self, self.kafka_password),
            neighbours.start_traefik(self, with_gateway_api=CRDS.exists()),
        )
        self.tokens = {name: secrets.token_hex(32) for name in ("mei", "check")}
        powers = {"mei": {"scope": "all"}, "check": {"scope": "transfers", "ceiling": 1000}}
        small = {"resources": {"requests": {"cpu": "10m"}}}
        self.values = {
            **{name: dict(small) for name in (*SERVICES, "audit")},
            "image": {"tag": "released"},
            "config": {
                "rooms": [room("t", 2, 8, 4, beacon=True)],
                "beacon": self.beacon.settings(relay),
                "accounts": {"external": self.issuer.settings},
                "kafka": {"replication_factor": 1},
                "web": {"trusted_proxies": [f"{NODE}/32"]},
                "operators": [
                    {"name": name, "token_sha256": hash_of(self.tokens[name]), **powers[name]}
                    for name in powers
                ],
            },
            "archive": {"enabled": True, "claim": "old-rounds"},
            "ingress": {"className": "traefik"},
            "httpRoute": {
                "enabled": CRDS.exists(),
                "parentRefs": [{"name": "edge"}],
                "hostnames": [HOST],
            },
            "monitoring": {"serviceMonitor": CRDS.exists(), "alerts": CRDS.exists()},
        }

    async def make_secrets(self):
        """By the steps of the checklist, with the last release's own commands."""
        made = (await released("secrets", "--postgres", "jiule-db-rw:5432")).out
        keys = dict(line.split("=", 1) for line in made.splitlines())
        urls = {name: f"{keys.pop(name)}?sslmode=verify-full" for name in [*keys] if "URL" in name}
        admin = {"JIULE_DATABASE_URL": self.databases.primary.url("jiule")}
        assert (await released("roles", environment=urls | admin)).code == 0
        authority = {"ca.crt": (work() / "ca.crt").read_text()}
        contents = {
            "jiule-keys": keys,
            "jiule-database-urls": urls,
            "jiule": {"password": self.kafka_password},
            "jiule-check": {"token": self.tokens["check"]},
            **dict.fromkeys(
                ["jiule-db-ca", "jiule-cluster-ca-cert", "jiule-grpc-authority"], authority
            ),
        }
        for name in ("table", "dealer", "wallet", "public"):
            crt, key = certificate(HOST if name == "public" else f"jiule-{name}")
            contents[f"jiule-{name}-tls"] = {"tls.crt": crt.read_text(), "tls.key": key.read_text()}
        for name, data in contents.items():
            await self.create("v1", "Secret", name, stringData=data)
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        await self.create("v1", "PersistentVolumeClaim", "old-rounds", spec=claim)

    async def seat_players(self):
        """Half come through the Ingress, and half through the HTTPRoute."""
        admin = (await self.get(f"service/{RELEASE}-admin"))["spec"]["clusterIP"]
        http = await self.stack.enter_async_context(new_session())
        urls = [f"https://{HOST}", *[f"https://{HOST}:8443"] * CRDS.exists()]
        clients = []
        for number in range(5):
            url, token = urls[number % len(urls)], self.issuer.token(f"user-{number}")
            body = {
                "key": f"k{number}",
                "subject": f"user-{number}",
                "amount": GRANT,
                "reason": "in",
            }
            asked = "POST", f"http://{admin}:8081/v1/transfers", body, self.tokens["mei"]
            await patiently(lambda asked=asked: request(http, *asked))

            async def me(url=url, token=token):
                """Traefik answers 404 until it has read the routes."""
                with suppress(WebError):
                    return await request(http, "GET", f"{url}/v1/me", token=token)

            player_id = (await until(me, 60))["player"]["playerId"]
            client = Client(url, Session(token=token, player_id=player_id))
            clients.append(await self.stack.enter_async_context(client))
        self.stalls = Stalls(clients.pop(), "t", self.beacon.chain)
        self.watching = asyncio.create_task(self.stalls.watch())
        self.stack.callback(self.watching.cancel)
        self.keepers = [Bookkeeper(one, "t", n, banks=n == 0) for n, one in enumerate(clients)]
        self.tasks = [asyncio.create_task(keeper.play()) for keeper in self.keepers]
        await until(lambda: all(keeper.results for keeper in self.keepers), 90)
        self.stalls.take()
        self.say(f"players have had results, through {' and '.join(urls)}")

    async def report_stall(self, during):
        await asyncio.sleep(3)
        assert not self.watching.done(), self.watching.exception()
        self.say(f"the longest stall in {during}: {self.stalls.take():.1f} s")

    async def refusals(self):
        """Each leaves the last release's pods alone. The commands are run as they are printed."""
        pods, kept = await self.names(), (await self.get("secrets", *OWN_SECRETS))["items"]
        brand = self.values["config"]["brand"] = {"logo_file": "/nowhere.png"}
        assert "brand.logo_file" in await self.refused(*TODAY)
        brand.clear()
        said = await self.refused(*TODAY)
        assert all(name in said for name in ("JIULE_OFFICE_TO_WALLET_KEYS", "jiule_office"))
        *for_secrets, for_roles = re.findall(r"^    (\S.*)$", said, re.MULTILINE)
        for command in for_secrets * 2:
            await self.type_in(command)
        said = await self.refused(*TODAY)
        assert re.findall(r"^    (\S.*)$", said, re.MULTILINE) == [for_roles]
        await self.type_in(for_roles)
        now = (await self.get("secrets", *OWN_SECRETS))["items"]
        assert all(a["data"].items() < b["data"].items() for a, b in zip(kept, now, strict=True))
        assert await self.names() == pods
        await self.bets_flow(
            "three upgrades were refused, and the commands that they named were run"
        )
        await self.report_stall("those")

    async def type_in(self, command):
        environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "JIULE_DATABASE_URL": self.databases.primary.url("jiule"),
        }
        done = await run("bash", "-o", "pipefail", "-c", command, environment=environment)
        assert done.code == 0, done

    async def stray_process(self):
        """One that the hook cannot stop would keep the new release from ever starting."""
        url, name = self.databases.primary.url("jiule"), {"application_name": "jiule-table 0.2.0"}
        stray = await asyncpg.connect(url, server_settings=name)
        assert f"pid {stray.get_server_pid()}" in await self.refused(*TODAY)
        await stray.close()
        await self.do("kubectl", "rollout", "status", "deployments", "--timeout=180s")
        await self.bets_flow("a stray process was named, and the last release came back")
        await fresh(self.stalls.client)
        self.stalls.take()

    async def upgrade(self):
        """Releases do not run side by side. A change of settings still rolls."""
        self.values["image"] = {"tag": "test"}
        await self.refusals()
        await self.stray_process()
        gateway = await self.get(f"deploy/{RELEASE}-gateway")
        self.say(f"upgrading, with a load average of {os.getloadavg()[0]:.1f}")
        await self.roll(*TODAY)
        await self.bets_flow("upgraded to today's code")
        await self.report_stall("the upgrade from the last release")
        now = await self.get(f"deploy/{RELEASE}-gateway")
        assert now["metadata"]["uid"] == gateway["metadata"]["uid"]
        assert now["status"]["readyReplicas"] == gateway["spec"]["replicas"] == 2
        assert not (await self.get(f"cronjob/{RELEASE}-archive"))["spec"]["suspend"]
        self.values["config"]["brand"] = {"name": "好运茶馆"}
        await self.roll(*TODAY)
        await self.bets_flow("changed the settings")
        await self.report_stall("the change of settings")

    async def outage(self):
        """Every wallet goes, and new ones come at addresses that DNS has not yet heard of."""
        rendered = await self.do(
            "helm", "template", RELEASE, ROOT / "helm/jiule", *TODAY,
            "-s", "templates/service-monitor.yaml", "-s", "templates/alerts.yaml",
        )  # fmt: skip
        objects = {one["kind"]: one for one in yaml.safe_load_all(rendered)}
        alerts = await neighbours.start_monitoring(
            self, objects["ServiceMonitor"], objects["PrometheusRule"]
        )
        wallets = f"deploy/{RELEASE}-wallet"
        await self.do("kubectl", "scale", wallets, "--replicas=0")
        stuck = await until(
            lambda: [a for a in alerts if a["labels"]["alertname"] == "JiuleRoundStuck"], 120
        )
        assert stuck[0]["labels"]["namespace"] == self.namespace
        self.say("with no wallet, JiuleRoundStuck reached the receiver")
        await self.do("kubectl", "scale", wallets, "--replicas=2")
        tables = self.stalls.client.tables
        before = tables["t"].round, tables["t"].phase

        async def is_ready():
            statuses = [
                pod["status"].get("containerStatuses", [{}]) for pod in await self.pods("wallet")
            ]
            return any(one[0].get("ready") for one in statuses)

        await until(is_ready, 90)
        ready = time.monotonic()
        await until(lambda: (tables["t"].round, tables["t"].phase) != before, 90)
        self.say(f"play resumed {time.monotonic() - ready:.1f} s after a wallet was ready")
        await self.bets_flow("the outage is over")

    async def archive(self):
        """The CronJob's own pod, but for rounds of any age."""
        job = (await self.get(f"cronjob/{RELEASE}-archive"))["spec"]["jobTemplate"]["spec"]
        job["template"]["spec"]["containers"][0]["args"].append("--older-than-days=0.001")
        await self.create("batch/v1", "Job", "archive-now", spec=job)
        await self.do(
            "kubectl", "wait", "--for=condition=Complete", "--timeout=90s", "job/archive-now"
        )
        archived = await self.databases.sql(
            "SELECT count(*) FROM jiule_wallet.rounds WHERE archived"
        )
        (folder,) = {file.parent for file in work().glob("volume-*/rounds-*.jsonl.gz")}
        found = await jiule("search-archive", folder, "--table", "t", "--round", "3")
        assert (archived > 0, found.code) == (True, 0), found
        await self.bets_flow(f"the archive job moved {archived} rounds to its volume")

"""The default values: upgraded to, changed, broken, rolled back and installed again."""

import asyncio
import json

from jiule.client import Client
from jiule.local.children import free_port
from tests.cluster.release import CHART, RELEASE, SERVICES, Release
from tests.harness.bookkeeper import Bookkeeper, patiently, stop_and_check
from tests.harness.command import run
from tests.harness.play import coins
from tests.harness.site import GRANT, room
from tests.harness.waiting import until
from tests.upgrade.release import release_folder


class Evaluation(Release):
    def __init__(self, image, own_node):
        super().__init__()
        self.own_node = own_node
        repository, _, tag = image.rpartition(":")
        small = {"resources": {"requests": {"cpu": "10m"}}}
        self.values = {
            **{name: dict(small) for name in (*SERVICES, "audit", "postgresql", "kafka")},
            "image": {"repository": repository, "tag": tag},
            "config": {"starting_coins": GRANT, "rooms": [room("t", 1, 3, 1, table_limit=10**7)]},
            # So that play depends on the fallback Services while DNS is out of date.
            "minReadySeconds": 0,
            "pods": {"env": [{"name": "JIULE_WALLET_PORT", "value": "tcp://127.0.0.1:9000"}]},
        }
        if own_node:
            self.values["postgresql"]["image"] = self.values["kafka"]["image"] = "stores:test"

    async def play_through(self):
        await self.first_sync()
        image = self.values["image"]
        if self.own_node:
            self.values["image"] = {"tag": "released"}
        await self.apply(chart=release_folder() / "helm/jiule" if self.own_node else CHART)
        self.say("installed")
        url = await self.url()
        for number in range(4):
            client = await patiently(lambda: Client.guest(url, bot=True))
            await self.stack.enter_async_context(client)
            self.keepers.append(Bookkeeper(client, "t", number, banks=number == 0))
        tasks = [asyncio.create_task(keeper.play()) for keeper in self.keepers]
        if self.own_node:
            await self.upgrade(image)
        tested = await self.do("helm", "test", RELEASE, "--logs")
        assert "played t round" in tested, tested
        self.say("helm test played a round and verified its proof")
        await self.change()
        await self.crash()
        counts = await stop_and_check(self.keepers, tasks, others_bets=1)
        self.say(f"every bot's record is right: {counts}")
        await self.audit()
        await self.reinstall()

    async def first_sync(self):
        """Argo CD runs the hook before there is a Secret or a database."""
        only = "template", RELEASE, CHART, "-s", "templates/hooks/pre-upgrade.yaml", "-f", "-"
        hook = (await self.do("helm", *only, given=json.dumps(self.values).encode())).encode()
        await self.do("kubectl", "apply", "-f", "-", given=hook)
        job = f"job/{RELEASE}-pre-upgrade"
        await self.do("kubectl", "wait", "--for=condition=Complete", "--timeout=120s", job)
        await self.do("kubectl", "delete", "-f", "-", given=hook)
        self.say("the hook lets a first sync pass")

    async def upgrade(self, image):
        """The chart made the Secret and the database, so it adds the new keys and role itself."""
        await self.bets_flow("the last release plays")
        pods, keys = await self.names(), (await self.get(f"secret/{RELEASE}-keys"))["data"]
        assert "Change image.tag" in await self.refused("--reuse-values")
        assert await self.names() == pods
        # Helm 4 would call this a conflict, and only once the pods had been stopped.
        await self.do("kubectl", "scale", f"deploy/{RELEASE}-dealer", "--replicas=2")
        self.values["image"] = image
        await self.roll("--reuse-values")
        await self.bets_flow("upgraded from the last release with --reuse-values")
        del keys["roles.sql"]
        assert keys.items() < (await self.get(f"secret/{RELEASE}-keys"))["data"].items()
        pods = await self.names()
        await self.do("helm", "rollback", RELEASE, "1")
        await until(lambda: self.old_pods_say("the database is newer"), 120)
        await self.bets_flow("a rollback's pods were refused by the database")
        assert {pod for pod in pods if "office" not in pod} <= await self.names()
        await self.apply()
        await self.bets_flow("upgraded again")

    async def change(self):
        status = json.loads(await self.do("helm", "status", RELEASE, "-o", "json"))
        self.before_the_change = status["version"]
        self.values["config"]["rooms"][0]["minimum_bet"] = 101
        for name in SERVICES:
            self.values[name]["replicas"] = 2
        await self.roll()
        client = self.keepers[0].client
        await client.wait_for(lambda: client.tables["t"].room.minimum_bet == 101)
        await self.bets_flow("upgraded, with every pod rolled, and scaled up")

    async def crash(self):
        for name in (*SERVICES, "audit", "kafka", "postgresql"):
            victim = (await self.pods(name))[0]["metadata"]["name"]
            await self.do("kubectl", "delete", "pod", victim, "--force")
            await self.whole(name)
            await self.bets_flow(f"a pod of {name} was deleted by force")
            if self.own_node:
                status = (await self.pods(name))[-1]["status"]["containerStatuses"][0]
                container = status["containerID"].removeprefix("containerd://")
                assert (
                    await run("ctr", "-n", "k8s.io", "task", "kill", "-s", "9", container)
                ).code == 0
                await self.whole(name, without=container)
                await self.bets_flow(f"a pod of {name} got SIGKILL")
        await self.do("helm", "rollback", "--wait", RELEASE, self.before_the_change)
        client = self.keepers[0].client
        await client.wait_for(lambda: client.tables["t"].room.minimum_bet == 100)
        assert len(await self.names()) == len(SERVICES)
        await self.bets_flow("rolled back, and so scaled down")

    async def whole(self, name, without="none"):
        async def ready():
            statuses = [
                pod["status"].get("containerStatuses", [{}])[0] for pod in await self.pods(name)
            ]
            fit = [
                one for one in statuses if one.get("ready") and without not in one["containerID"]
            ]
            await asyncio.sleep(0.3)
            return len(fit) == self.values[name].get("replicas", 1)

        await until(ready, 120)

    async def reinstall(self):
        old = self.keepers[1].client
        kept = await coins(old), await old.get("/v1/dealer/keys")
        await self.stack.aclose()
        await self.do("helm", "uninstall", "--wait", "--cascade=foreground", RELEASE)
        for name in SERVICES:
            self.values[name]["replicas"] = 1
        await self.apply()
        async with Client(await self.url(), old.session) as back:
            await back.join("t")
            assert (await coins(back), await back.get("/v1/dealer/keys")) == kept
        await self.audit()
        self.say("installed again on the kept volumes, with the old balances and dealer key")

    async def url(self):
        service = f"service/{RELEASE}-public"
        if self.own_node:
            address = await self.do("kubectl", "get", service, "-o=jsonpath={.spec.clusterIP}")
            return f"http://{address}"
        port = free_port()

        async def forward_for_ever():
            while True:
                await run("kubectl", "-n", self.namespace, "port-forward", service, f"{port}:80")
                await asyncio.sleep(0.5)

        self.stack.callback(asyncio.create_task(forward_for_ever()).cancel)
        return f"http://127.0.0.1:{port}"

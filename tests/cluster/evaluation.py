"""The default values: installed, changed, broken, rolled back and installed again."""

import asyncio

from jiule.client import Client
from jiule.local.children import free_port
from tests.cluster.release import RELEASE, SERVICES, Release
from tests.harness.bookkeeper import Bookkeeper, patiently, stop_and_check
from tests.harness.command import run
from tests.harness.play import coins
from tests.harness.site import GRANT, room
from tests.harness.waiting import until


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
        await self.apply()
        self.say("installed")
        url = await self.url()
        for number in range(4):
            client = await patiently(lambda: Client.guest(url, bot=True))
            await self.stack.enter_async_context(client)
            self.keepers.append(Bookkeeper(client, "t", number, banks=number == 0))
        tasks = [asyncio.create_task(keeper.play()) for keeper in self.keepers]
        tested = await self.do("helm", "test", RELEASE, "--logs")
        assert "played t round" in tested, tested
        self.say("helm test played a round and verified its proof")
        await self.change()
        await self.crash()
        counts = await stop_and_check(self.keepers, tasks, others_bets=1)
        self.say(f"every bot's record is right: {counts}")
        await self.audit()
        await self.reinstall()

    async def change(self):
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
        await self.do("helm", "rollback", "--wait", RELEASE, "1")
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

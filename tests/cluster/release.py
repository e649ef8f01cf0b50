"""One release of the chart, in a namespace of its own."""

import asyncio
import json
import secrets
import time
from contextlib import AsyncExitStack

from tests.harness.command import run
from tests.harness.tools import ROOT
from tests.harness.waiting import until

# With this name, Kubernetes' service links would be JIULE_WALLET_PORT and its like.
RELEASE = "jiule"
CHART = ROOT / "helm/jiule"
SERVICES = "gateway", "office", "table", "dealer", "wallet"


class Release:
    def __init__(self):
        self.namespace, self.started = f"jiule-test-{secrets.token_hex(3)}", time.monotonic()
        self.values, self.keepers = {}, []

    async def do(self, program, *arguments, given=b""):
        done = await run(program, "--namespace", self.namespace, *arguments, given=given)
        assert done.code == 0, f"{program} {arguments}: {done.out}{done.err}"
        return done.out

    async def get(self, *what):
        return json.loads(await self.do("kubectl", "get", *what, "-o", "json"))

    async def create(self, version, kind, name, labels=None, **fields):
        metadata = {"name": name, "labels": labels or {}}
        manifest = {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}
        await self.do("kubectl", "apply", "-f", "-", given=json.dumps(manifest).encode())

    def say(self, text):
        print(f"{time.monotonic() - self.started:4.0f} s  {text}", flush=True)

    async def apply(self, *flags, chart=CHART):
        install = "upgrade", "--install", "--wait", RELEASE, chart, *flags, "-f", "-"
        values = {**self.values}
        if chart != CHART or "--reuse-values" in flags:
            del values["office"]
        await self.do("helm", *install, given=json.dumps(values).encode())

    async def pods(self, component=None):
        label = f"app.kubernetes.io/component{f'={component}' if component else ''}"
        listed = await self.get("pods", "-l", label)
        return [pod for pod in listed["items"] if "deletionTimestamp" not in pod["metadata"]]

    async def names(self):
        return {pod["metadata"]["name"] for name in SERVICES for pod in await self.pods(name)}

    async def refused(self, *flags):
        """An upgrade that fails. Returns what Helm showed."""
        upgrade = "upgrade", "--wait", RELEASE, CHART, *flags, "-f", "-"
        given = json.dumps(self.values).encode()
        done = await run("helm", "--namespace", self.namespace, *upgrade, given=given)
        assert done.code == 1, done
        # Helm shows a hook's log as one quoted string.
        print(said := done.err.replace("\\n", "\n").replace('\\"', '"'), flush=True)
        return said

    async def roll(self, *flags):
        """Applies the values, and waits until every pod has been replaced, and the old are gone."""
        before = await self.names()
        await self.apply(*flags)

        async def all_gone():
            await asyncio.sleep(1)
            return not before & {
                pod["metadata"]["name"] for pod in (await self.get("pods"))["items"]
            }

        await until(all_gone, 180)
        for pod in await self.pods():
            assert pod["status"]["containerStatuses"][0]["restartCount"] == 0, pod["metadata"]

    async def run(self):
        await self.do("kubectl", "create", "namespace", self.namespace)
        level = "pod-security.kubernetes.io/enforce=restricted"
        await self.do("kubectl", "label", "namespace", self.namespace, level)
        async with AsyncExitStack() as at_the_end, AsyncExitStack() as self.stack:
            delete = "kubectl", "delete", "namespace", self.namespace, "--wait=false"
            at_the_end.push_async_callback(self.do, *delete)
            try:
                async with asyncio.timeout(1500):
                    await self.play_through()
            except BaseException:
                print(await self.do("kubectl", "get", "pods,events"))
                label = "-l", "app.kubernetes.io/name=jiule"
                print(
                    *await run("kubectl", "-n", self.namespace, "logs", *label, "--prefix"),
                    sep="\n",
                )
                raise

    async def old_pods_say(self, words):
        """Whether a pod of the last release's image has ended with those words."""
        await asyncio.sleep(1)
        return any(
            words in json.dumps(pod["status"])
            for pod in await self.pods()
            if pod["spec"]["containers"][0]["image"].endswith(":released")
        )

    async def bets_flow(self, after):
        def accepted():
            return sum(len(bets) for keeper in self.keepers for bets in keeper.accepted.values())

        before = accepted()
        await until(lambda: accepted() > before, 90)
        self.say(f"{after}; bets go on")

    async def audit(self):
        self.say(
            await self.do("kubectl", "exec", f"deploy/{RELEASE}-audit", "--", "jiule", "audit")
        )

"""Stops a Helm release's pods in a way that the chart's own manifests undo.

A Deployment is paused, and its ReplicaSets are deleted. The chart says `paused: false`, so when it
is applied, all the new pods start at once, as many as the autoscaler had asked for. Scaling to 0
would switch the autoscaler off, and deleting the Deployment would lose its count.
"""

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from jiule.chart.kubernetes import Namespace, Object
from jiule.runtime.errors import Conflict
from jiule.runtime.postgres.roles import ROLES

_MANAGER: Final = "jiule-pre-upgrade"
_BY_HAND: Final = "kubectl-edit", "kubectl-patch", "kubectl-set"
_SWITCHES: Final = {"deployments": "paused", "cronjobs": "suspend"}
# They may be slow to stop, and play goes on without them.
_READERS: Final = ("audit", "archive")
_EVERYTHING: Final = (*ROLES, "archive")
# A pod on a machine that has gone is never seen to end. Its connections are what matters.
_PATIENCE_SECONDS: Final = 60


@dataclass(frozen=True, slots=True)
class Workloads:
    namespace: Namespace
    release: str

    async def images(self) -> set[str]:
        """Empty before the first install."""
        found = await self.namespace.find("deployments", self._selector(_EVERYTHING))
        return {one["spec"]["template"]["spec"]["containers"][0]["image"] for one in found}

    async def releases(self) -> set[str]:
        """Of the charts that were last applied. An image's tag may have been used twice."""
        found = await self.namespace.find("deployments", self._selector(_EVERYTHING))
        return {one["metadata"]["labels"]["app.kubernetes.io/version"] for one in found}

    async def stop(self) -> None:
        """Those that play all stop together. Any may stop at any line, so an order gains nothing.

        Nothing is evicted, so the disruption budgets do not hold this up.
        """
        await self._switch(off=True)
        await self._end_pods(_READERS)
        await self._end_pods(_EVERYTHING)

    async def start_again(self) -> None:
        await self._switch(off=False)

    async def _switch(self, *, off: bool) -> None:
        for kind, switch in _SWITCHES.items():
            for one in await self.namespace.find(kind, self._selector(_EVERYTHING)):
                name = one["metadata"]["name"]
                await self.namespace.patch(kind, name, {"spec": {switch: off}}, _MANAGER)
                await self._disown(kind, name)

    async def _disown(self, kind: str, name: str) -> None:
        """Helm 4 would refuse to change a field that we had set, or somebody by hand."""
        while True:
            metadata = (await self.namespace.get(kind, name))["metadata"]
            owners = [
                one
                for one in metadata.get("managedFields", ())
                if one["manager"] not in (_MANAGER, *_BY_HAND) and one.get("subresource") != "scale"
            ]
            change = {"resourceVersion": metadata["resourceVersion"], "managedFields": owners}
            with suppress(Conflict):
                return await self.namespace.patch(kind, name, {"metadata": change}, _MANAGER)

    async def _end_pods(self, components: Iterable[str]) -> None:
        selector, deadline = self._selector(components), time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # Every time, since a controller that had not yet seen the pause may have made another.
            for kind in ("replicasets", "jobs"):
                await self.namespace.delete_all(kind, selector)
            if not any(map(_may_run, await self.namespace.find("pods", selector))):
                return
            await asyncio.sleep(0.25)

    def _selector(self, components: Iterable[str]) -> str:
        return (
            f"app.kubernetes.io/name=jiule,app.kubernetes.io/instance={self.release},"
            f"app.kubernetes.io/component in ({','.join(components)})"
        )


def _may_run(pod: Object) -> bool:
    return pod["status"]["phase"] not in ("Succeeded", "Failed")

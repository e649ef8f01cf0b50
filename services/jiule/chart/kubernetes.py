"""The few calls that the hooks make to Kubernetes, as the pod's own service account."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, TypeAlias

import aiohttp
from yarl import URL

from jiule.runtime.errors import Conflict, NotFound, SetupError, Unavailable
from jiule.runtime.identity import HEADERS
from jiule.runtime.tls import trusting

Object: TypeAlias = dict[str, Any]

_ACCOUNT: Final = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_FAILURES: Final[dict[int, type[Exception]]] = {404: NotFound, 409: Conflict, 429: Unavailable}
_PATIENCE_SECONDS: Final = 30
_GROUPS: Final = {
    "secrets": "api/v1",
    "pods": "api/v1",
    "deployments": "apis/apps/v1",
    "replicasets": "apis/apps/v1",
    "cronjobs": "apis/batch/v1",
    "jobs": "apis/batch/v1",
}


@dataclass(frozen=True, slots=True)
class Namespace:
    name: str
    http: aiohttp.ClientSession

    async def get(self, kind: str, name: str) -> Object:
        return await self._ask("GET", kind, name)

    async def find(self, kind: str, selector: str) -> list[Object]:
        return list((await self._ask("GET", kind, params={"labelSelector": selector}))["items"])

    async def create(self, kind: str, whole: Object) -> None:
        await self._ask("POST", kind, json=whole)

    async def patch(self, kind: str, name: str, change: Object, manager: str) -> None:
        options = {"headers": {"Content-Type": "application/merge-patch+json"}, "json": change}
        await self._ask("PATCH", kind, name, params={"fieldManager": manager}, **options)

    async def delete_all(self, kind: str, selector: str) -> None:
        """Their pods go too."""
        params = {"labelSelector": selector, "propagationPolicy": "Background"}
        await self._ask("DELETE", kind, params=params)

    async def _ask(self, method: str, kind: str, name: str = "", **options: Any) -> Object:
        """Every call is safe to repeat, and one that is given up could leave play stopped."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return await self._ask_once(method, kind, name, **options)
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(0.5)

    async def _ask_once(self, method: str, kind: str, name: str, **options: Any) -> Object:
        path = f"/{_GROUPS[kind]}/namespaces/{self.name}/{kind}/{name}".rstrip("/")
        try:
            async with self.http.request(method, path, **options) as answer:
                body: Object = await answer.json()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(f"Kubernetes: {str(error) or 'no answer in time'}") from None
        if answer.ok:
            return body
        failure = Unavailable if answer.status >= 500 else _FAILURES.get(answer.status, SetupError)
        raise failure(f"Kubernetes: {body.get('message', answer.reason)}")


@asynccontextmanager
async def own_namespace() -> AsyncIterator[Namespace]:
    if not (host := os.environ.get("KUBERNETES_SERVICE_HOST")):
        raise SetupError("this works only inside a pod")
    port = int(os.environ.get("KUBERNETES_SERVICE_PORT", "443"))
    async with aiohttp.ClientSession(
        URL.build(scheme="https", host=host, port=port),
        connector=aiohttp.TCPConnector(ssl=trusting(_ACCOUNT / "ca.crt")),
        headers={**HEADERS, "Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}"},
        timeout=aiohttp.ClientTimeout(20),
    ) as http:
        yield Namespace((_ACCOUNT / "namespace").read_text(), http)

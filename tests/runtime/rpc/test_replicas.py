import asyncio
import socket

import pytest

from jiule.runtime.errors import Unavailable
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.rpc.client import call
from jiule.runtime.rpc.replicas import channel_to
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets
from jiule.v1.dealer_pb2 import ListKeysRequest
from jiule.v1.dealer_pb2_grpc import DealerServiceStub
from tests.harness.proxy import Proxy
from tests.harness.waiting import until


async def test_a_name_is_followed_and_its_fallback_covers_for_it(new_site, monkeypatch):
    """`make test-cluster` does the same with CoreDNS."""
    site = await (await new_site()).launch()
    port, records, loop = site.dealer.port, {}, asyncio.get_running_loop()
    real = loop.getaddrinfo

    async def getaddrinfo(host, *more, **options):
        if host.endswith(".test") and host not in records:
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return await real(records.get(host, host), *more, **options)

    monkeypatch.setattr(loop, "getaddrinfo", getaddrinfo)
    settings = Settings.model_validate({"peers": {"dealer": [f"pods.test:{port}"]}})
    secrets = Secrets(site.environment | {"JIULE_DEALER_FALLBACK": f"any.test:{port}"})
    service = Service("gateway", settings, secrets, Addresses("", ""), Lifetime())
    async with service.stack:
        dealer = DealerServiceStub(channel_to(service, "dealer"))
        with pytest.raises(Unavailable, match=r"listed in DNS under pods\.test"):
            await call(dealer.ListKeys, ListKeysRequest())

        async def answers(wanted):
            try:
                return bool(await call(dealer.ListKeys, ListKeysRequest())) == wanted
            except Unavailable:
                return not wanted

        here, gone = "127.0.0.1", "127.0.0.2"
        for pods, fallback in (
            (here, gone),
            (gone, gone),
            (gone, here),
            (gone, gone),
            (here, gone),
        ):
            records |= {"pods.test": pods, "any.test": fallback}
            await until(lambda wanted=here in (pods, fallback): answers(wanted), 10)
    await service.lifetime.run(asyncio.sleep(0))


async def test_a_connection_is_kept_and_a_new_replica_is_still_found(new_site, monkeypatch):
    site = await (await new_site(audited=False)).launch("dealer")
    hosts, loop = ["127.0.0.1"], asyncio.get_running_loop()
    real = loop.getaddrinfo

    async def getaddrinfo(host, *more, **options):
        wanted = hosts if host == "pods.test" else [host]
        return [found for one in wanted for found in await real(one, *more, **options)]

    monkeypatch.setattr(loop, "getaddrinfo", getaddrinfo)
    async with (
        Proxy(site.dealer.port) as old,
        Proxy(site.dealer.port, "127.0.0.2", old.port) as new,
    ):
        settings = Settings.model_validate({"peers": {"dealer": [f"pods.test:{old.port}"]}})
        secrets = Secrets(site.environment)
        service = Service("gateway", settings, secrets, Addresses("", ""), Lifetime())
        async with service.stack:
            dealer = DealerServiceStub(channel_to(service, "dealer"))

            async def after_a_call(condition):
                await call(dealer.ListKeys, ListKeysRequest())
                return condition()

            await call(dealer.ListKeys, ListKeysRequest())
            aged_at = loop.time() + 6
            await until(lambda: after_a_call(lambda: loop.time() > aged_at))
            assert old.connections == 1
            hosts.append(new.host)
            await until(lambda: after_a_call(lambda: new.round_trips > 20))
    await service.lifetime.run(asyncio.sleep(0))

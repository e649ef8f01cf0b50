"""The faults. Each returns once its victim is whole again."""

import asyncio
import os
import signal
from contextlib import suppress

from jiule.runtime.settings.model import SERVICES
from tests.harness.proxy import Proxy
from tests.harness.till import locked
from tests.harness.waiting import until


class Faults:
    def __init__(self, site, kafka, random):
        self.site, self.kafka, self.random = site, kafka, random
        self.cables = {}

    async def wire(self):
        """Puts proxies between each replica and those who call it, and its database."""
        site, enter = self.site, self.site.stack.enter_async_context
        for replica in site.everyone:
            inbound, outbound = (
                await enter(Proxy(replica.port)),
                await enter(Proxy(site.postgres.port)),
            )
            self.cables[replica] = inbound, outbound
            name = f"JIULE_{replica.name.upper()}_DATABASE_URL"
            url = site.environment[name].replace(f":{site.postgres.port}/", f":{outbound.port}/")
            replica.environment[name] = url
            replica.arguments = ["--advertise", inbound.address]
        addresses = {
            name: [self.cables[one][0].address for one in site.replicas[name]] for name in SERVICES
        }
        site.urls = [f"http://{address}" for address in addresses.pop("gateway")]
        site.settings["peers"] = {name: addresses[name] for name in site.settings["peers"]}

    def choose(self):
        if self.random.random() < 0.08:
            name = self.random.choice(["PostgreSQL", "Kafka"])
            return (
                f"crash {name}",
                self.kill_postgres() if name == "PostgreSQL" else self.kill_kafka(),
            )
        if self.random.random() < 0.08:
            return "kill -9 wallet, in mid-payment", self.kill_payer()
        victim = self.random.choice(self.site.everyone)
        faults = {
            "kill -9": self.kill,
            "SIGTERM": self.end,
            "pause": self.pause,
            "cut off": self.cut,
        }
        kind = self.random.choice(list(faults))
        return f"{kind} {victim.name}", faults[kind](victim)

    async def _a_while(self):
        """Mostly short, and sometimes longer than a lease and every time-out."""
        await asyncio.sleep(5.5 if self.random.random() < 0.15 else self.random.uniform(0, 0.8))

    async def kill(self, victim):
        await victim.kill()
        await self._a_while()
        await victim.launch()

    async def kill_payer(self):
        """A locked account makes a small round go in chunks, and keeps it half paid."""
        bettors = """SELECT player_id FROM jiule_wallet.parts WHERE settled_at_ms IS NULL
                     AND player_id <> banker_id AND NOT ran_away ORDER BY player_id"""
        half_paid = """SELECT FROM jiule_wallet.rounds JOIN jiule_wallet.chunks ON round_id = id
                       WHERE settled_at_ms IS NULL AND paid_at_ms IS NOT NULL"""
        wallets = self.site.replicas["wallet"]
        while True:
            # Not a probe's account, whose wait for its own lock would say nothing.
            found = [row[0] for row in await self.site.sql(bettors) if row[0].startswith("bot_")]
            with suppress(TimeoutError):
                async with locked(self.site, *found[:1]):
                    await until(lambda: self.site.sql(half_paid), 3 if found else 0.1)
                    victim = self.random.choice(wallets)
                    await victim.kill()
                    break
        assert await self.site.faults() == []
        await victim.launch()

    async def kill_office(self):
        """Every replica, until each table has played and paid two more rounds."""
        paid = """SELECT table_id, count(*) FROM jiule_wallet.rounds
                  WHERE state = 'settled' AND bet_count > 0 GROUP BY 1"""
        offices = self.site.replicas["office"]
        await asyncio.gather(*(one.kill() for one in offices))
        before = dict(await self.site.sql(paid))

        async def played_on():
            now = dict(await self.site.sql(paid))
            rooms = (room["id"] for room in self.site.settings["rooms"])
            return all(now.get(one, 0) >= before.get(one, 0) + 2 for one in rooms)

        await until(played_on, 60)
        await asyncio.gather(*(one.launch() for one in offices))

    async def end(self, victim):
        await victim.stop()
        await victim.launch()

    async def pause(self, victim):
        victim.pause()
        await self._a_while()
        victim.resume()

    async def cut(self, victim):
        for cable in self.cables[victim]:
            cable.cut()
        await self._a_while()
        for cable in self.cables[victim]:
            if self.random.random() < 0.5:
                cable.reset()
            cable.mend()

    async def kill_postgres(self):
        await crash(self.site.postgres)
        await self.site.postgres.start()

    async def kill_kafka(self):
        os.kill(self.kafka.child.process.pid, signal.SIGKILL)
        await self.kafka.child.wait()
        await self.kafka.start()


async def crash(postgres):
    """Every process of the server ends at once, with no checkpoint."""
    postgres.child.process.send_signal(signal.SIGQUIT)
    await postgres.child.wait()

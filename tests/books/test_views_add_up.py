"""Every view of the ledger adds up to the balances, whatever has happened to it.

To play other histories, set SEEDS="7 8". A seed fixes the moves, but not the cards.
"""

import os
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from jiule.office.store import statements
from jiule.rules.bets import Exit
from jiule.runtime.clock import now_ms
from jiule.wallet import payment
from jiule.wallet.store import packing
from tests.harness import books
from tests.harness.books import Reader, balances, entries_of, export, get, of_accounts
from tests.harness.till import Till, stake
from tests.harness.waiting import until

SEEDS = os.environ.get("SEEDS", "1 2 3 4").split()
HOUSES = "house:t", "house:u"


class History:
    def __init__(self, site, till, folder, seed):
        self.site, self.till, self.folder, self.random = site, till, folder, random.Random(seed)
        self.readers = [Reader(site)]
        self.backup = None
        self.players = []
        self.staked = 0

    async def sign_up(self):
        _, session = await self.site.ask("POST", "/v1/guests", {})
        self.players.append(session["playerId"])

    async def play(self):
        table_id, choose = self.random.choice("tu"), self.random
        await self.till.open(table_id, seconds=5)
        bettors = choose.sample(self.players, choose.randint(0, min(5, len(self.players))))
        bets = [stake(one, choose.randint(1, 999), choose.randint(1, 6)) for one in bettors]
        runs = [Exit(one, force=True) for one in bettors[: choose.randint(0, 1)]]
        verdicts = await self.till.play(*bets, *runs, table_id=table_id)
        self.staked += sum(
            bet.amount for bet, one in zip(bets, verdicts, strict=False) if one == "ACCEPTED"
        )
        await self.till.finish(table_id)

    async def transfer(self):
        amount = self.random.choice([-1, 1]) * self.random.randint(1, 999)
        asked = {"key": str(self.random.random()), "playerId": self.random.choice(self.players)}
        status, _ = await self.site.operate("POST", "/v1/transfers", {**asked, "amount": amount})
        assert status in (200, 409)

    async def erase(self):
        await self.site.operate("POST", f"/v1/players/{self.random.choice(self.players)}/erase")

    async def archive(self):
        before_ms = now_ms() + 1 - self.random.choice([0, 0, 200])
        await books.archive(self.site, self.folder, self.random.random() < 0.5, before_ms)

    async def age(self):
        """A month goes by for the packs, and so those who are behind must be told."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(packing, "KEPT_DAYS", 0)
            await books.archive(self.site, self.folder, True, before_ms=1)

    async def back_up_or_restore(self):
        for replica in (self.site.office, self.site.gateway, self.site.dealer, self.site.wallet):
            await replica.stop()
        if self.backup is None:
            remembered = dict(self.till.rounds), list(self.players), self.staked
            self.backup = await books.back_up(self.site), remembered
        else:
            await books.restore(self.site, self.backup[0])
            (self.till.rounds, self.players, self.staked), self.backup = self.backup[1], None
        await self.site.launch("wallet", "dealer", "gateway", "office")
        # gRPC waits a while before it tries an address that has refused it.
        for caller in (self.till.wallet, self.till.dealer):
            await caller.connected()
        await until(self.wallet_answers)

    async def wallet_answers(self):
        return (await self.site.operate("GET", "/v1/totals"))[0] == 200

    async def read(self):
        if self.random.random() < 0.4:
            self.readers.append(Reader(self.site))
        for reader in self.readers:
            for _ in range(self.random.choice([0, 0, 1, 3, 30])):
                await reader.page(self.random.randint(1, 4))

    async def check(self):
        site, due = self.site, await balances(self.site)
        assert await Reader(site).catch_up(self.random.randint(3, 30)) == due
        for account_id, balance in due.items():
            entries = await entries_of(site, account_id, self.random.randint(2, 9))
            rows = await export(site, "ledger", playerId=account_id)
            assert [sum(int(one["amount"]) for one in view) for view in (entries, rows)] == [
                balance
            ] * 2
        tomorrow = (datetime.now(UTC) + timedelta(days=2)).date()
        for extension, asked in (("xlsx", {}), ("csv", {"from": tomorrow}), ("csv", {})):
            rows = await export(site, "ledger", extension, timeZone="Asia/Shanghai", **asked)
            assert of_accounts((row["account_id"], row["amount"]) for row in rows) == due
        won = Counter()
        for row in rows:
            if row["kind"] in ("settlement", "carried_forward"):
                won[row["account_id"]] += int(row["amount"])
        totals = await export(site, "totals", to=tomorrow)
        assert len(totals) == len((await get(site, "totals", to=tomorrow))["periods"])
        keys = "house_net", "forfeited", "staked"
        in_ledger = sum(won[house] for house in HOUSES), won["forfeits"], self.staked
        assert tuple(sum(int(day[key]) for day in totals) for key in keys) == in_ledger
        assert await site.faults() == []


@pytest.mark.parametrize("seed", SEEDS)
async def test_in_a_random_history(new_site, tmp_path, monkeypatch, seed):
    # Small, so that a few players make many chunks, packs and pages.
    monkeypatch.setattr(payment, "CHUNK_SIZE", 3)
    monkeypatch.setattr(packing, "_LINES_IN_A_PACK", 4)
    monkeypatch.setattr(statements, "_PAGE", 7)
    monkeypatch.setattr(statements, "_ACCOUNTS_IN_A_PAGE", 3)
    site = await (await new_site()).launch("wallet", "dealer", "gateway", "office")
    history = History(site, await Till.beside(site), tmp_path, seed)
    await history.sign_up(), await history.sign_up()
    weights = {"play": 12, "read": 8, "transfer": 4, "archive": 4, "sign_up": 2, "erase": 1}
    weights |= {"back_up_or_restore": 2, "age": 1, "check": 1}
    for step in history.random.choices(list(weights), list(weights.values()), k=70):
        await getattr(history, step)()
    await history.check()
    for reader in history.readers:
        assert await reader.catch_up(5) == await balances(site)
        keys = [event["key"] for event in reader.events]
        assert len(keys) == len(set(keys))

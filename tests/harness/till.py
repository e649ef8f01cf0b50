"""Plays rounds straight against a real wallet and dealer, with no clock to race."""

import asyncio
import secrets
from contextlib import asynccontextmanager, closing
from functools import partial

from jiule.office import feed
from jiule.rules.bets import Bet
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.migrate import migrate
from jiule.runtime.rpc.moves import moves_to_wire, verdicts_from_wire
from jiule.runtime.rpc.wire import results_to_wire, room_to_wire
from jiule.runtime.settings.rooms import RoomSettings
from jiule.table.public import results_of
from jiule.wallet import store
from tests.harness.play import verdict
from tests.harness.rpc import Caller


def stake(player_id, amount, area=1, bet_id=None):
    return Bet(player_id, bet_id or secrets.token_bytes(16), area, amount)


def verdicts_in(response):
    judged = verdicts_from_wire(response.verdicts)
    return ["ACCEPTED" if isinstance(one, tuple) else verdict(one) for one in judged]


async def until_judged(send, moves):
    answers = dict(enumerate(await send(*moves)))
    async with asyncio.timeout(30):
        while aside := [number for number, answer in answers.items() if answer == "RETRY"]:
            await asyncio.sleep(0.02)
            answers.update(zip(aside, await send(*(moves[one] for one in aside)), strict=True))
    return list(answers.values())


class Till:
    @classmethod
    async def at(cls, site):
        return await cls.beside(await site.launch("wallet", "dealer"))

    @classmethod
    async def beside(cls, site):
        database = Database(site.environment["JIULE_TABLE_DATABASE_URL"])
        await migrate(database, "table")
        database.close()
        return cls(site)

    def __init__(self, site):
        self.site = site
        self.wallet, self.dealer = Caller(site, "table", "wallet"), Caller(site, "table", "dealer")
        self.gateway = Caller(site, "gateway", "wallet")
        self.rounds = {}

    def key(self, table_id):
        return {"table_id": table_id, "round": self.rounds[table_id]}

    async def players(self, count):
        ids = [f"p_{secrets.token_hex(8)}" for _ in range(count)]
        for player_id in ids:
            await self.gateway.OpenAccount(player_id=player_id, with_grant=True)
        return ids

    async def crowd(self, count, coins=100):
        """Many players at once, in the order of their ids."""
        ids = [f"p_{number:05}" for number in range(count)]
        with own_database(self.site) as database:
            async with database.transaction(20) as connection:
                accounts = await store.accounts.lock(connection, ids)
                for account in accounts.values():
                    account.change(balance=coins)
                await store.accounts.save(connection, accounts)
                amounts = {**dict.fromkeys(ids, coins), "mint": -coins * count}
                await store.transfers.add(connection, "crowd", "grant", amounts)
        return ids

    async def coins(self, player_id):
        balance = (await self.wallet.GetAccount(player_id=player_id)).balance
        return balance.available, balance.held

    async def open(self, table_id="t", seconds=3600, banker_id="", **room):
        self.rounds[table_id] = self.rounds.get(table_id, 0) + 1
        terms = {**self.key(table_id), "closes_at_ms": now_ms() + int(seconds * 1000)}
        await self.dealer.CommitRound(**terms, ace_points=1)
        room = RoomSettings(id="t", **{"minimum_bet": 1, **room}).to_room()
        return await self.wallet.OpenRound(
            **terms, banker_id=banker_id, room=room_to_wire(room), house_coins=room.house_coins
        )

    async def play(self, *moves, table_id="t"):
        """As a gateway does, which sends the moves that are set aside again."""
        return await until_judged(partial(self.play_once, table_id=table_id), moves)

    async def play_once(self, *moves, table_id="t"):
        response = await self.gateway.PlaceBets(**self.key(table_id), moves=moves_to_wire(moves))
        assert not response.not_open
        return verdicts_in(response)

    async def refuse(self, round, refusal, *moves):
        async def once(*moves):
            asked = {"table_id": "t", "round": round, "refusal": f"REFUSAL_{refusal}"}
            response = await self.gateway.RefuseBets(**asked, moves=moves_to_wire(moves))
            return verdicts_in(response)

        return await until_judged(once, moves)

    async def deal(self, table_id="t"):
        key = self.key(table_id)
        bets = await self.wallet.CloseRound(**key)
        await self.dealer.SealRound(
            **key, bet_count=bets.bet_count, totals=bets.totals, bets_root=bets.bets_root
        )
        return results_of((await self.dealer.DealRound(**key)).proof)

    def decide(self, results, table_id="t"):
        return self.wallet.DecideRound(**self.key(table_id), results=results_to_wire(results))

    async def settle(self, results, table_id="t"):
        await self.decide(results, table_id)
        return await self.wallet.SettleRound(**self.key(table_id))

    async def finish(self, table_id="t"):
        results = await self.deal(table_id)
        await self.settle(results, table_id)
        return results


def own_database(site):
    return closing(Database(site.environment["JIULE_WALLET_DATABASE_URL"], 8))


@asynccontextmanager
async def locked(site, *account_ids):
    """Holds those accounts, as somebody's slow transaction would."""
    with own_database(site) as database:
        async with database.transaction(60) as connection:
            await store.accounts.lock(connection, account_ids)
            yield


async def read_feed(site, cursor=""):
    """A page of the ledger, as the office would read it."""
    await Caller(site, "office", "wallet", "books").NumberFeed()
    with own_database(site) as database:
        async with database.transaction(snapshot=True) as connection:
            return await feed.read(connection, cursor, 1000)

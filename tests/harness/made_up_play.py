"""Stores settled rounds straight into the wallet's tables, at any time in the past."""

import json
from dataclasses import asdict

import asyncpg

from jiule.office.reports import tally
from jiule.rules.areas import judge, winnings
from jiule.rules.cards import DECK
from jiule.rules.deal import deal_from
from jiule.rules.room import Room
from jiule.wallet.store import numbering
from tests.harness.till import own_database

AREAS = "shun", "tian", "dao", "bridge", "shun_corner", "dao_corner"
ROUND = """id table_id round state banker_id frozen room closes_at_ms bet_count
           totals results banker_net forfeited settled_at_ms"""


class MadeUpPlay:
    """It writes no bets and no ledger, so the site cannot be audited."""

    def __init__(self, random, limit=5_000_000):
        self.random, self.limit = random, limit
        self.room = json.dumps(asdict(Room(id="t", name="t", minimum_bet=1, player_limit=limit)))
        self.rounds, self.stakes, self.balances = [], [], {}

    def play(self, at_ms, banker_id, bets, table_id="t"):
        """`bets` has each player's area, from 0, and amount."""
        results = judge(deal_from(self.random.sample(DECK, len(DECK))).hands, 1)
        number, totals = len(self.rounds) + 1, [0] * 6
        for player_id, (area, amount) in bets.items():
            totals[area] += amount
            self.balances[player_id] += amount * results[area]
            self.stakes.append((number, player_id, *(amount * (one == area) for one in range(6))))
        net = -winnings(totals, results)
        self.balances[banker_id] = self.balances.get(banker_id, 0) + net
        terms = number, table_id, number, "settled", banker_id, 10**12, self.room, at_ms
        self.rounds.append((*terms, len(bets), totals, list(results), net, 0, at_ms))

    async def store_and_count(self, site):
        connection = await asyncpg.connect(site.postgres.url(site.database))
        accounts = [(one, max(0, coins)) for one, coins in self.balances.items()]
        async with connection.transaction():
            await connection.execute("SET LOCAL session_replication_role = replica")
            for table, rows, columns in (
                ("accounts", accounts, ("id", "balance")),
                ("rounds", self.rounds, ROUND.split()),
                ("stakes", self.stakes, ("round_id", "player_id", *AREAS)),
            ):
                await connection.copy_records_to_table(
                    table, schema_name="jiule_wallet", records=rows, columns=columns
                )
        await connection.close()
        await count_all(site)


async def count_all(site):
    with own_database(site) as database:
        async with database.transaction() as connection:
            await numbering.extend(connection)
        while await tally.count_some(database, wait=True):
            pass

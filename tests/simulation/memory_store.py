"""The wallet's SQL, done on dicts. Everything above it is the wallet's own code.

Each class stands in for the module of its name in `jiule.wallet.store`. Rows are copied on the way
out and in, so a change that the wallet forgets to save is lost, as it would be in PostgreSQL.
"""

import asyncio
from collections import Counter, defaultdict
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from unittest.mock import patch

from jiule.v1 import wallet_pb2
from jiule.wallet import store
from jiule.wallet.banking import Bank, Candidate
from jiule.wallet.stakes import Account, Participant, RoundState, Verdict
from jiule.wallet.store.rounds import StoredRound
from jiule.wallet.wire import balance_to_wire


class Memory:
    """One table's rows. It is the database, and its own one connection."""

    def __init__(self, balances, now_ms):
        self.now_ms = now_ms
        self.accounts = {name: Account(coins, version=1) for name, coins in balances.items()}
        self.bank, self.ran_from_bank = Bank("t"), None
        self.rounds, self.stakes, self.verdicts = {}, defaultdict(dict), defaultdict(dict)
        self.early, self.transfers, self.judged_at_ms = defaultdict(dict), {}, {}
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self, seconds=0, snapshot=False):
        async with self._turn:
            yield self

    async def execute(self, query, *arguments):
        assert "INSERT INTO jiule_wallet.outbox" in query


def copy_of(stored):
    return replace(stored, betting=replace(stored.betting, totals=list(stored.betting.totals)))


class accounts:
    async def lock(db, ids):
        return {one: replace(db.accounts[one]) for one in ids}

    async def save(db, accounts):
        db.accounts |= {one: replace(account) for one, account in accounts.items()}


class banks:
    async def lock(db, table_id):
        return db.bank

    async def candidates(db, ids):
        table_ids = {db.bank.banker_id: "t"}
        return {
            one: Candidate(db.accounts[one].available, table_ids.get(one), one == db.ran_from_bank)
            for one in ids
        }

    async def save(db, bank):
        db.bank = bank
        db.ran_from_bank = db.ran_from_bank if db.ran_from_bank == bank.banker_id else None

    async def mark_ran_away(db, table_id, banker_id):
        db.ran_from_bank = banker_id if banker_id == db.bank.banker_id else db.ran_from_bank


class rounds:
    async def now_ms(db):
        return db.now_ms()

    async def lock(db, table_id, round):
        return copy_of(db.rounds[round]) if round in db.rounds else None

    async def add(db, table_id, round, betting):
        assert all(one.betting.finished for one in db.rounds.values()), "two rounds are open"
        db.rounds[round] = copy_of(stored := StoredRound(round, table_id, round, betting))
        if betting.banker_id:
            db.stakes[round][betting.banker_id] = Participant(None)
        return stored

    async def save_state(db, stored):
        db.rounds[stored.id].betting.state = stored.betting.state

    async def finish(db, stored, results, settlement):
        db.rounds[stored.id] = replace(
            db.rounds[stored.id],
            results=results,
            banker_net=settlement.banker_net,
            winners=settlement.winners,
        )
        db.rounds[stored.id].betting.state = RoundState.SETTLED
        return db.now_ms()


class bets:
    async def lock_participants(db, round, ids):
        rows = {one: db.stakes[round].get(one, Participant(None)) for one in sorted(ids)}
        return {
            one: replace(
                row,
                account=replace(db.accounts[one]),
                stakes=list(row.stakes),
                ran_away_as_banker=one == db.ran_from_bank,
            )
            for one, row in rows.items()
        }

    async def lock_all_participants(db, round):
        return await bets.lock_participants(db, round, db.stakes[round])

    async def known_verdicts(db, round, asked):
        keys = {(bet.player_id, bet.bet_id) for bet in asked}
        return {key: verdict for key, verdict in db.verdicts[round].items() if key in keys}

    async def save_batch(db, stored, participants, verdicts):
        db.rounds[stored.id] = copy_of(stored)
        await accounts.save(db, {one: row.account for one, row in participants.items()})
        db.stakes[stored.id] |= participants
        db.verdicts[stored.id] |= verdicts
        db.judged_at_ms |= {bet_id: db.now_ms() for _, bet_id in verdicts}

    async def add_early_refusals(db, table_id, round, asked, refusal):
        for player_id, bet_id, area, amount in asked:
            db.early[round].setdefault((player_id, bet_id), Verdict(area, amount, refusal, None))

    async def adopt_early_refusals(db, stored):
        db.verdicts[stored.id] |= (early := db.early.pop(stored.id, {}))
        for player_id, count in Counter(player_id for player_id, _ in early).items():
            db.stakes[stored.id][player_id] = Participant(None, refusals=count)


class blocks:
    """Rounds here are too small to fill one."""

    async def bets_in(db, round, blocks):
        rows = [(key[1], one) for key, one in db.verdicts[round].items() if not one.refusal]
        return [(one.position, bet_id, one.area, one.amount) for bet_id, one in rows]


class transfers:
    async def add(db, key, kind, amounts, round_id=None):
        assert sum(amounts.values()) == 0
        if key in db.transfers:
            return None
        db.transfers[key] = amounts
        return len(db.transfers), db.now_ms()


class history:
    async def account(db, player_id):
        return wallet_pb2.GetAccountResponse(balance=balance_to_wire(db.accounts[player_id]))


@contextmanager
def in_place_of_sql():
    with ExitStack() as stack:
        for fake in (accounts, banks, rounds, bets, blocks, transfers, history):
            functions = {name: one for name, one in vars(fake).items() if name[0] != "_"}
            stack.enter_context(patch.multiple(getattr(store, fake.__name__), **functions))
        yield

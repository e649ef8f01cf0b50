"""The wallet's SQL, done on dicts. Everything above it is the wallet's own code.

Each class stands in for the module of its name in `jiule.wallet.store`. Rows are copied on the way
out and in, so a change that the wallet forgets to save is lost, as it would be in PostgreSQL.
Transactions take turns, but anything can happen between a batch's reading and its writing.
"""

import asyncio
from collections import Counter, defaultdict
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from unittest.mock import patch

from jiule.v1 import events_pb2, wallet_pb2
from jiule.wallet import payment, store
from jiule.wallet.banking import Bank, Candidate
from jiule.wallet.stakes import Account, Participant, RoundState, Verdict
from jiule.wallet.store.bets import Overtaken, Reading
from jiule.wallet.store.payments import Chunk
from jiule.wallet.store.rounds import StoredRound
from jiule.wallet.wire import balance_to_wire

OPEN, SHUT, DECIDED = RoundState.OPEN, RoundState.SHUT, RoundState.DECIDED


class Memory:
    """One table's rows. It is the database, and its own one connection."""

    def __init__(self, balances, now_ms, between_statements=lambda: asyncio.sleep(0)):
        self.now_ms, self.between_statements = now_ms, between_statements
        self.accounts = {name: Account(coins, version=1) for name, coins in balances.items()}
        self.bank, self.ran_from_bank = Bank("t"), None
        self.rounds, self.stakes, self.verdicts = {}, defaultdict(dict), defaultdict(dict)
        self.early, self.transfers, self.judged_at_ms = defaultdict(dict), {}, {}
        self.chunks, self.events, self.row_versions = defaultdict(list), [], Counter()
        self.locked_ids = set()
        """Accounts that something outside this table holds."""
        self.troubles = Counter()
        self._turn, self._holder = asyncio.Lock(), None

    @asynccontextmanager
    async def transaction(self, seconds=0, snapshot=False):
        if self._holder is asyncio.current_task():
            yield self
            return
        async with self._turn:
            self._holder = asyncio.current_task()
            try:
                yield self
            finally:
                self._holder = None

    one_write = transaction

    @asynccontextmanager
    async def statements(self, seconds=0):
        yield self

    async def fetchval(self, query, *_):
        """For `jiule.books.rounds`. Nothing here is ever archived."""
        if "dropped_rounds" in query:
            return None
        assert query == "SELECT jiule_wallet.now_ms()"
        return self.now_ms()

    async def execute(self, query, topics, keys, payloads):
        assert "INSERT INTO jiule_wallet.outbox" in query
        self.events += map(events_pb2.LedgerEvent.FromString, payloads)

    def participant(self, round, one):
        row = self.stakes[round].get(one, Participant(None))
        return replace(
            row,
            account=replace(self.accounts[one]),
            stakes=list(row.stakes),
            ran_away_as_banker=one == self.ran_from_bank,
        )


def copy_of(stored):
    return replace(stored, betting=replace(stored.betting, totals=list(stored.betting.totals)))


class accounts:
    async def lock(db, ids):
        return {one: replace(db.accounts[one]) for one in ids}

    async def save(db, accounts):
        db.accounts |= {one: replace(account) for one, account in accounts.items()}
        db.row_versions.update(accounts.keys())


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


class rounds:
    async def lock(db, table_id, round):
        return copy_of(db.rounds[round]) if round in db.rounds else None

    async def add(db, table_id, round, betting):
        assert all(one.betting.finished for one in db.rounds.values()), "two rounds are open"
        db.rounds[round] = copy_of(stored := StoredRound(round, table_id, round, betting))
        if betting.banker_id:
            db.stakes[round][betting.banker_id] = Participant(None)
        return stored

    async def totals(db, table_ids):
        newest = db.rounds[len(db.rounds)]
        counts = {"bet_count": newest.betting.bet_count, "totals": newest.betting.totals}
        return [{"table_id": "t", "round": newest.round, **counts}]

    async def shut(db, table_id, round):
        if round in db.rounds and db.rounds[round].betting.state is OPEN:
            db.rounds[round].betting.state = SHUT
        return await rounds.lock(db, table_id, round)

    async def decide(db, stored, results, banker_net):
        db.rounds[stored.id] = replace(db.rounds[stored.id], results=results, banker_net=banker_net)
        db.rounds[stored.id].betting.state = DECIDED

    async def finish(db, stored, winners, forfeited):
        assert all(chunk.paid for chunk in db.chunks[stored.id]), "settled with a chunk unpaid"
        db.rounds[stored.id] = replace(db.rounds[stored.id], winners=winners)
        db.rounds[stored.id].betting.state = RoundState.SETTLED
        return db.now_ms()


class payments:
    async def bettor_ids(db, round, most=None):
        return sorted(one for one, row in db.stakes[round].items() if any(row.stakes))[:most]

    async def lock_chunk(db, round, chunk):
        everyone = await payments.bettor_ids(db, round)
        ids = [one for one in everyone if chunk.first_id <= one <= chunk.last_id]
        free = await payments.lock_free(db, round, ids)
        return free, [one for one in ids if one not in free]

    async def lock_free(db, round, ids):
        return {one: db.participant(round, one) for one in ids if one not in db.locked_ids}

    async def runners_stakes(db, round):
        runners = [row.stakes for row in db.stakes[round].values() if row.ran_away]
        return [sum(stakes[area] for stakes in runners) for area in range(6)]

    async def plan(db, round, size):
        assert not db.chunks[round], "planned twice"
        ids = await payments.bettor_ids(db, round)
        ends = [(ids[at], ids[at : at + size][-1]) for at in range(0, len(ids), size)]
        db.chunks[round] = [Chunk(n, *one) for n, one in enumerate([*ends, (None, None)])]

    async def chunks(db, round):
        return list(db.chunks[round])

    async def claim(db, round, after):
        return next((one for one in db.chunks[round][after + 1 : -1] if not one.paid), None)

    async def mark_paid(db, round, number, left_over=(), winners=(), released=0):
        chunk = db.chunks[round][number]
        assert not chunk.paid, "a chunk was paid twice"
        db.chunks[round][number] = chunk._replace(paid=True, left_over=left_over, winners=winners)
        db.troubles["left over"] += len(left_over)
        return db.now_ms()


class bets:
    async def read_batch(db, table_id, round, ids, asked):
        async with db.transaction():
            if round not in db.rounds:
                return None
            keys = {(bet.player_id, bet.bet_id) for bet in asked}
            reading = Reading(
                copy_of(db.rounds[round]),
                db.now_ms(),
                {one: db.participant(round, one) for one in ids},
                {one: db.row_versions[one] for one in ids},
                {key: verdict for key, verdict in db.verdicts[round].items() if key in keys},
            )
        await db.between_statements()
        return reading

    async def write_batch(db, reading, verdicts, runner_ids, grounds, all_or_nothing):
        async with db.transaction():
            round, judged, versions = (
                reading.stored.id,
                reading.stored.betting,
                reading.row_versions,
            )
            stale = {one for one in versions if versions[one] != db.row_versions[one]}
            busy = stale | db.locked_ids & versions.keys()
            db.troubles["stale"] += len(stale)
            if busy and (all_or_nothing or len(busy) == len(versions)):
                return busy, False
            verdicts = {key: one for key, one in verdicts.items() if key[0] not in busy}
            kept = copy_of(db.rounds[round]).betting
            for one in (one for one in verdicts.values() if not one.refusal):
                kept.bet_count += 1
                kept.totals[one.area - 1] += one.amount
            if kept.state is OPEN and judged.state is not OPEN:
                kept.state = SHUT
            moved_on = judged.state in (OPEN, SHUT) and kept.state is not judged.state
            if moved_on or sum(kept.totals) > kept.frozen:
                db.troubles["overtaken"] += 1
                raise Overtaken
            runner_ids = set(runner_ids) - busy
            for one in {key[0] for key in verdicts} | runner_ids:
                db.stakes[round][one] = reading.participants[one]
                await accounts.save(db, {one: reading.participants[one].account})
            if kept.banker_id in runner_ids and kept.banker_id == db.bank.banker_id:
                db.ran_from_bank = kept.banker_id
            db.rounds[round] = replace(db.rounds[round], betting=kept)
            db.verdicts[round] |= verdicts
            db.judged_at_ms |= {bet_id: reading.now_ms for _, bet_id in verdicts}
            judged.bet_count, judged.totals = kept.bet_count, list(kept.totals)
            return busy, True

    async def add_late(db, round, verdicts, at_ms):
        db.troubles["late bet"] += len(verdicts)

    async def add_early_refusals(db, table_id, round, asked, refusal):
        for player_id, bet_id, area, amount in asked:
            db.early[round].setdefault((player_id, bet_id), Verdict(area, amount, refusal))

    async def adopt_early_refusals(db, stored):
        db.verdicts[stored.id] |= (early := db.early.pop(stored.id, {}))
        for player_id, count in Counter(player_id for player_id, _ in early).items():
            db.stakes[stored.id][player_id] = Participant(None, refusals=count)


class blocks:
    """Rounds here are too small to fill one."""

    async def bets_in(db, round, positions):
        rows = [(key[1], one) for key, one in db.verdicts[round].items() if not one.refusal]
        return [(bet_id, one.area, one.amount) for bet_id, one in rows]

    async def bets_with_players(db, round):
        rows = [(key, one) for key, one in db.verdicts[round].items() if not one.refusal]
        return [(player_id, (bet_id, one.area, one.amount)) for (player_id, bet_id), one in rows]


class players:
    async def subjects(db, ids):
        return {}


class limits:
    async def leeways(db, ids):
        return {}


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
    """With chunks of two, so that a few players make a large round."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(payment, "CHUNK_SIZE", 2))
        for fake in (
            accounts,
            banks,
            rounds,
            payments,
            bets,
            blocks,
            players,
            limits,
            transfers,
            history,
        ):
            functions = {name: one for name, one in vars(fake).items() if name[0] != "_"}
            stack.enter_context(patch.multiple(getattr(store, fake.__name__), **functions))
        yield

"""Reads each view of the ledger as its user would, and adds it up."""

import csv
import io
from collections import Counter
from urllib.parse import urlencode

import openpyxl

from jiule.archive.archiver import Archiver
from jiule.fairness.beacon import QUICKNET
from jiule.runtime.clock import now_ms
from jiule.runtime.postgres.database import Database


async def get(site, path, scope="all", **query):
    status, body = await site.operate("GET", f"/v1/{path}?{urlencode(query)}", scope=scope)
    assert status == 200, body
    return body


async def balances(site):
    rows = await site.sql("SELECT id, balance FROM jiule_wallet.accounts WHERE balance <> 0")
    return dict(rows)


def of_accounts(pairs):
    """The sums that are not zero, without the ledger's own accounts. All must come to zero."""
    sums = Counter()
    for account_id, amount in pairs:
        sums[account_id] += int(amount)
    assert sums.total() == 0
    own = "mint", "forfeits", "clearing"
    return {one: amount for one, amount in sums.items() if amount and one not in own}


class Reader:
    """A platform's copy of the feed. It does what the docs say when it is told to go back."""

    def __init__(self, site):
        self.site, self.cursor, self.lines, self.events, self.told = site, "", [], [], []

    async def page(self, limit=1000):
        query = urlencode({"cursor": self.cursor, "limit": limit})
        status, page = await self.site.operate("GET", f"/v1/ledger?{query}", scope="transfers")
        if status == 409:
            self.told.append(page["reason"])
            self.cursor, last = page["resumeCursor"], int(page["resumePosition"])
            for kept in (self.lines, self.events):
                kept[:] = [one for one in kept if int(one["position"]) <= last]
            return True
        assert (status, len(page["lines"]) <= limit) == (200, True)
        self.lines += page["lines"]
        self.events += page["events"]
        self.cursor = page["cursor"]
        return bool(page["lines"] or page["events"])

    async def catch_up(self, limit=1000):
        while await self.page(limit):
            pass
        return of_accounts((line["accountId"], line["entry"]["amount"]) for line in self.lines)


async def entries_of(site, account_id, limit=100):
    entries, before = [], 0
    while True:
        page = await get(site, f"players/{account_id}/entries", before=before, limit=limit)
        entries += page["entries"]
        if not (before := int(page["next"])):
            return entries


def rows_in(data, extension="csv"):
    if extension == "csv":
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    rows = []
    for sheet in openpyxl.load_workbook(io.BytesIO(data)):
        names, *values = sheet.values
        rows += (dict(zip(names, row, strict=True)) for row in values)
    return rows


async def export(site, what, extension="csv", **query):
    return rows_in(await get(site, f"exports/{what}.{extension}", **query), extension)


async def archive(site, folder, with_proofs=False, before_ms=None):
    """As `jiule archive` does, without the time that a process takes to start."""
    wallet, books, dealer, table = databases = [
        Database(site.environment[f"JIULE_{name}_DATABASE_URL"])
        for name in ("WALLET", "AUDIT", "DEALER", "TABLE")
    ]
    archiver = Archiver(wallet, books, QUICKNET, folder, before_ms or now_ms() + 1)
    try:
        while await archiver.archive_details():
            pass
        while with_proofs and await archiver.archive_proofs(dealer, table):
            pass
    finally:
        for database in databases:
            database.close()


async def back_up(site):
    """Copies the database, as a backup does. The services lose their connections."""
    copy = f"{site.database}_{now_ms()}"
    await _with_nobody_in(site, f"CREATE DATABASE {copy} TEMPLATE {site.database}")
    return copy


async def restore(site, copy):
    await site.postgres_sql(f"DROP DATABASE {site.database} WITH (FORCE)")
    await site.postgres_sql(f"CREATE DATABASE {site.database} TEMPLATE {copy}")


async def _with_nobody_in(site, statement):
    await site.postgres_sql(f"ALTER DATABASE {site.database} ALLOW_CONNECTIONS false")
    await site.postgres_sql(
        f"""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = '{site.database}' AND backend_type = 'client backend'"""
    )
    await site.postgres_sql(statement)
    await site.postgres_sql(f"ALTER DATABASE {site.database} ALLOW_CONNECTIONS true")

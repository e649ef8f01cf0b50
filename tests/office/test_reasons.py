"""A transfer keeps its own reason."""

import json

import asyncpg
import pytest

from jiule.runtime.postgres.roles import create_roles
from tests.harness.books import export, get
from tests.harness.rpc import Caller
from tests.harness.staff import attempt

WHY = {"small": "补偿", "large": "A prize"}


@pytest.fixture
async def site(new_site):
    """One transfer is made, and one waits for approval."""
    site = await new_site(staff={"approval_above": 5000})
    await site.launch("wallet", "dealer", "table", "gateway", "office")
    site.mei = await site.player()
    for key, amount in (("small", 5), ("large", 6000)):
        asked = {"key": key, "playerId": site.mei.player_id, "amount": amount}
        for reason in (WHY[key], "a repeat"):
            assert (await attempt(site, "transfers", reason=reason, **asked))[0] in (200, 202)
    return site


async def check_every_view(site):
    events = (await get(site, f"players/{site.mei.player_id}/timeline"))["events"]
    for lines in (
        (await get(site, "ledger"))["lines"],
        (await get(site, "transfers"))["lines"],
        [one["transfer"] for one in events if "transfer" in one],
        await export(site, "ledger"),
    ):
        assert {one["reason"] for one in lines if one.get("operator")} == {WHY["small"]}
    assert [one["reason"] for one in (await get(site, "approvals"))["approvals"]] == [WHY["large"]]


async def test_every_view_shows_the_first_reason_without_the_log(site):
    await site.sql("DELETE FROM jiule_office.operator_actions")
    await check_every_view(site)


async def test_only_staff_see_a_reason(site):
    for seen in (await site.mei.get("/v1/me/entries"), await get(site, "ledger", "transfers")):
        text = json.dumps(seen, ensure_ascii=False)
        assert ('"amount": "5"' in text, WHY["small"] in text) == (True, False)
    audit = await asyncpg.connect(site.environment["JIULE_AUDIT_DATABASE_URL"])
    site.stack.push_async_callback(audit.close)
    may_read = "SELECT has_table_privilege('jiule_wallet.reasons', 'SELECT')"
    assert not await audit.fetchval(may_read)
    await create_roles(site.postgres.url(site.database), {})
    assert not await audit.fetchval(may_read)


async def test_the_reasons_of_an_earlier_release_are_taken_from_the_log_once(site):
    await site.sql(
        """DELETE FROM jiule_wallet.reasons;
           INSERT INTO jiule_wallet.reasons_owed VALUES (true);
           DELETE FROM jiule_office.operator_actions;
           INSERT INTO jiule_office.operator_actions (operator, action, subject, detail, reason)
           SELECT 'all', 'transfer', '', json_build_object('key', n::text), 'never made'
           FROM generate_series(1, 1500) AS n"""
    )
    for operator, key, reason, outcome in (
        ("all", "small", "a mistake", "refused: no"),
        ("other", "small", "somebody else's", None),
        ("all", "small", WHY["small"], None),
        ("all", "small", "a later try", ""),
        ("all", "large", WHY["large"], "waiting"),
    ):
        await site.sql(
            """INSERT INTO jiule_office.operator_actions
                   (operator, action, subject, detail, reason, outcome)
               VALUES ($1, 'transfer', '', $2, $3, $4)""",
            *(operator, json.dumps({"key": key}), reason, outcome),
        )
    await site.restart("office")
    await check_every_view(site)
    assert len(await site.sql("SELECT FROM jiule_wallet.reasons")) == len(WHY)

    await site.sql("DELETE FROM jiule_wallet.reasons")
    late = {"key": "small", "operator": "all", "reason": "too late"}
    await Caller(site, "office", "wallet", "books").AdoptReasons(reasons=[late])
    assert await site.sql("SELECT FROM jiule_wallet.reasons") == []

"""The session's cookie, why a session ended, looks, the top-up's offer and running balances."""

from itertools import accumulate

import pytest

from tests.harness.play import SHUN, fresh
from tests.harness.site import GRANT, room

LOGIN = {"username": "meimei", "password": "long enough"}


@pytest.fixture(scope="module")
async def site(module_site):
    top_up = {"coins": 500, "below": 100}
    return await (await module_site(rooms=[room(betting=1)], daily_top_up=top_up)).launch()


async def cookie_name(site):
    ((installation,),) = await site.sql("SELECT id FROM jiule_gateway.installation")
    return f"jiule_session_{installation}"


async def resume(site, refresh_token, name=None):
    headers = {"Cookie": f"{name or await cookie_name(site)}={refresh_token}"}
    return await site.ask("POST", "/v1/sessions/resume", headers=headers)


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_guest_gets_a_cookie_that_brings_the_session_back_and_nothing_else(site, scheme):
    origin = {"Origin": f"{scheme}://{site.gateway.address}"}
    async with site.http.post(f"{site.url}/v1/guests", headers=origin) as answer:
        session, cookie = await answer.json(), answer.cookies[await cookie_name(site)]
    flags = [cookie[one] for one in ("httponly", "samesite", "max-age")]
    assert (flags, bool(cookie["secure"])) == ([True, "Strict", "31536000"], scheme == "https")
    assert (await resume(site, cookie.value))[1]["playerId"] == session["playerId"]
    assert (await site.ask("POST", "/v1/sessions/resume"))[0] == 204
    headers = {"Cookie": f"{cookie.key}={cookie.value}"}
    assert (await site.ask("GET", "/v1/me", headers=headers))[0] == 401


async def test_a_cookie_with_no_installations_name_counts_only_where_it_was_made(site):
    _, guest = await site.ask("POST", "/v1/guests", {})
    ours, foreign = guest["refreshToken"], f"{'1' * 24}.{'2' * 64}"
    assert (await resume(site, ours, "jiule_session"))[1]["playerId"] == guest["playerId"]
    assert (await resume(site, foreign, "jiule_session"))[0] == 204
    assert (await resume(site, ours, "jiule_session_another"))[0] == 204


async def test_the_oldest_cookies_of_other_installations_make_room(site):
    headers = {"Cookie": "; ".join(f"jiule_session_{number}=x" for number in range(22))}
    async with site.http.post(f"{site.url}/v1/guests", headers=headers) as answer:
        dropped = [name for name, one in answer.cookies.items() if one["max-age"] == "0"]
    assert dropped == ["jiule_session_0", "jiule_session_1"]


async def test_a_session_that_has_ended_says_why_to_its_holder_alone(site):
    _, first = await site.ask("POST", "/v1/accounts", LOGIN)
    second, third = [(await site.ask("POST", "/v1/sessions", LOGIN))[1] for _ in range(2)]
    await site.ask("DELETE", "/v1/sessions/current", token=first["token"])
    change = {"current": LOGIN["password"], "password": "longer still"}
    await site.ask("PUT", "/v1/me/password", change, third["token"])
    await site.operate("POST", f"/v1/players/{third['playerId']}/erase")
    tokens = [one["refreshToken"] for one in (first, second, third)]
    answers = [await resume(site, one) for one in (*tokens, tokens[0][:25] + "0" * 64, "x")]
    reasons = ["signed_out", "password_changed", "erased", "expired", "expired"]
    assert [(status, body["reason"]) for status, body in answers] == [(401, one) for one in reasons]


@pytest.mark.parametrize(
    "body",
    [{}, {"avatar": 12}, {"avatar": -1}, {"avatar": True}, {"avatar": "1"}, {"anonymous": 1}],
)
async def test_looks_that_make_no_sense_are_refused(site, body):
    token = (await site.player()).session.token
    assert (await site.ask("PUT", "/v1/me/looks", body, token))[0] == 422


async def test_the_offer_says_when_the_next_top_up_is_due(site):
    player = await site.player()
    assert await player.get("/v1/me/top-up") == {"coins": "500", "below": "100", "dueInMs": "0"}
    debit = {"key": "all", "playerId": player.player_id, "amount": -GRANT}
    await site.operate("POST", "/v1/transfers", debit)
    assert (await site.ask("POST", "/v1/me/top-up", token=player.session.token))[1]["granted"]
    assert 0 < int((await player.get("/v1/me/top-up"))["dueInMs"]) <= 86_400_000


async def test_running_balances_add_up_across_pages(site):
    player = await site.player("t")
    while len(player.results) < 2:
        round = (await fresh(player)).round
        if not (await player.bet("t", round, SHUN, 100)).refusal:
            await player.wait_for_result("t", round)
        credit = {"key": f"credit-{round}", "playerId": player.player_id, "amount": 7}
        await site.operate("POST", "/v1/transfers", credit)
    entries, before = [], 0
    while not entries or before != "0":
        page = await player.get(f"/v1/me/entries?balances=true&limit=2&before={before}")
        entries, before = [*page["entries"][::-1], *entries], page["next"]
    sums = list(accumulate(int(one["amount"]) for one in entries))
    assert [int(one["balanceAfter"]) for one in entries] == sums
    results = (await player.get("/v1/me/results?balances=true"))["results"][::-1]
    settled = [one["balanceAfter"] for one in entries if one["kind"] == "settlement"]
    assert [one["balanceAfter"] for one in results] == settled
    (own,) = (await player.get(f"/v1/tables/t/rounds/{results[0]['round']}/result"))["results"]
    assert own["net"] == results[0]["net"]
    assert "balanceAfter" not in str(await player.get("/v1/me/entries"))

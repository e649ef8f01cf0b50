import pytest

RIGHT, WRONG = "long enough", "a wrong guess"
HOME, ATTACKER, CAFE = "203.0.113.1", "203.0.113.66", "203.0.113.2"


@pytest.fixture(scope="module")
async def site(module_site):
    return await (await module_site()).launch("wallet", "gateway", "office")


async def post(site, path, username, password, address, browser=""):
    headers = {"X-Forwarded-For": address, "Cookie": f"jiule_browser={browser}"}
    body = {"username": username, "password": password}
    async with site.http.post(site.url + path, json=body, headers=headers) as answer:
        mark = answer.cookies.get("jiule_browser")
        return answer.status, mark and mark.value, await answer.json(content_type=None)


async def guess_until_stopped(site, username, addresses):
    for count, address in enumerate(addresses):
        if (await post(site, "/v1/sessions", username, WRONG, address))[0] == 429:
            return count
    return None


async def test_a_stranger_cannot_keep_the_owner_from_where_they_signed_in_before(site):
    _, browser, session = await post(site, "/v1/accounts", "mei", RIGHT, HOME)
    many = [f"198.51.100.{number}" for number in range(1, 30)]
    assert 10 <= await guess_until_stopped(site, "mei", many) < 15
    places = [(HOME, ""), (CAFE, browser)]
    assert [(await post(site, "/v1/sessions", "mei", RIGHT, *one))[0] for one in places] == [
        200
    ] * 2
    change = {"current": RIGHT, "password": "longer still"}
    assert (await site.ask("PUT", "/v1/me/password", change, session["token"]))[0] == 204


async def test_guessing_is_bounded_at_a_known_place_and_ones_own_browser_opens_no_other(site):
    _, owners, _ = await post(site, "/v1/accounts", "lan", RIGHT, HOME)
    _, attackers, _ = await post(site, "/v1/accounts", "wolf", RIGHT, ATTACKER)
    assert 10 <= await guess_until_stopped(site, "lan", [HOME] * 30) < 15
    assert (await post(site, "/v1/sessions", "lan", RIGHT, HOME, owners))[0] == 200
    tries = [
        (await post(site, "/v1/sessions", "lan", WRONG, ATTACKER, attackers))[0] for _ in range(15)
    ]
    assert (tries[9], 429 in tries) == (401, True)


async def test_an_app_that_keeps_no_cookies_does_not_wear_its_places_away(site):
    _, _, session = await post(site, "/v1/accounts", "app", RIGHT, HOME)
    for _ in range(25):
        await site.ask("POST", "/v1/sessions/refresh", session, headers={"X-Forwarded-For": CAFE})
    await guess_until_stopped(site, "app", [ATTACKER] * 30)
    assert (await post(site, "/v1/sessions", "app", RIGHT, HOME))[0] == 200


async def test_only_the_newest_places_are_kept_and_erasure_takes_them(site):
    _, browser, session = await post(site, "/v1/accounts", "nomad", RIGHT, HOME)
    for number in range(30):
        headers = {"X-Forwarded-For": f"192.0.2.{number}", "Cookie": f"jiule_browser={browser}"}
        await site.ask("POST", "/v1/sessions/refresh", session, headers=headers)
    query = "SELECT FROM jiule_gateway.known_places WHERE player_id = $1", session["playerId"]
    assert len(await site.sql(*query)) == 20
    await site.operate("POST", f"/v1/players/{session['playerId']}/erase")
    assert await site.sql(*query) == []

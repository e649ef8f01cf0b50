import asyncio

import pytest

from tests.harness.books import get
from tests.harness.play import SHUN, fresh
from tests.harness.staff import attempt, do
from tests.harness.waiting import until


@pytest.fixture(scope="module")
async def site(module_site):
    limits = {"sign_ins_per_name_per_minute": 100}
    return await (await module_site(web={"public_url": "https://a.test/"}, limits=limits)).launch()


async def sign_up(site, name, username):
    login = {"name": name, "username": username, "password": "old password"}
    return (await site.ask("POST", "/v1/accounts", login))[1]


async def link_for(site, player_id):
    link = (await do(site, f"players/{player_id}/password-link"))["link"]
    assert link.startswith("https://a.test/#/password/")
    return link.rpartition("/")[2]


async def use(site, secret, password, **more):
    body = {"secret": secret, "password": password, **more}
    return await site.ask("POST", "/v1/password-links/use", body)


async def test_a_link_sets_a_password_once_and_ends_the_other_sessions(site):
    old = await sign_up(site, "甲", "forgot")
    replaced, secret = [await link_for(site, old["playerId"]) for _ in range(2)]
    assert (await use(site, replaced, "new password"))[0] == 404
    assert (await use(site, secret, "short"))[0] == 422
    passwords = "one password", "two password"
    answers = await asyncio.gather(*(use(site, secret, one) for one in passwords))
    statuses = [status for status, _ in answers]
    assert sorted(statuses) == [200, 404]
    chosen = passwords[statuses.index(200)]
    assert (await use(site, secret, chosen))[1]["playerId"] == old["playerId"]
    assert (await site.ask("GET", "/v1/me", token=old["token"]))[0] == 401
    login = {"username": "forgot", "password": chosen}
    assert (await site.ask("POST", "/v1/sessions", login))[0] == 200

    guest = await site.player()
    secret = await link_for(site, guest.player_id)
    assert (await use(site, secret, "new password", username="forgot"))[0] == 409
    await site.sql("UPDATE jiule_gateway.password_links SET expires_at_ms = 1")
    assert (await use(site, secret, "new password", username="found"))[0] == 404


async def test_a_suspension_tells_the_player_its_message_and_ends_by_itself(site):
    session = await sign_up(site, "乙", "naughty")
    path = f"players/{session['playerId']}"
    await do(site, f"{path}/suspend", until="4s", message="请勿刷屏", reason="secret")
    status, problem = await site.ask("GET", "/v1/me", token=session["token"])
    assert (status, problem["message"], "secret" in str(problem)) == (403, "请勿刷屏", False)
    assert problem["untilMs"] == (await get(site, path))["profile"]["suspendedUntilMs"]
    assert (await attempt(site, f"{path}/suspend", expectedSuspended=False))[1]["reason"] == "stale"

    async def is_back():
        return (await site.ask("GET", "/v1/me", token=session["token"]))[0] == 200

    await until(is_back)
    assert "suspensionMessage" not in (await get(site, path))["profile"]
    assert (await do(site, f"{path}/reinstate"))["repeated"]
    twice = [await do(site, f"{path}/suspend", until="7d") for _ in range(2)]
    assert twice == [{}, {"repeated": True}]
    assert (await attempt(site, f"{path}/suspend", until="2020-01-01T00:00Z"))[0] == 422


async def test_a_name_that_was_reset_cannot_be_taken_again(site):
    session = await sign_up(site, "Rude", "rude")
    path = f"players/{session['playerId']}"
    assert (await attempt(site, f"{path}/reset-name", expectedName="Other"))[0] == 409
    await do(site, f"{path}/reset-name", expectedName="Rude")
    assert (await get(site, path))["profile"]["player"]["name"].startswith("玩家")
    for name, status in (("RUDE", 422), ("Polite", 204)):
        assert (await site.ask("PUT", "/v1/me/name", {"name": name}, session["token"]))[0] == status


async def test_the_export_has_everything_and_erasure_takes_all_words_about_the_player(site):
    player = await site.player("t", name="绝无仅有")
    path, round = f"players/{player.player_id}", (await fresh(player)).round
    await player.bet("t", round, SHUN, 100), await player.wait_for_result("t", round)
    await site.ask("PUT", "/v1/me/limits", {"lossLimit": 900}, player.session.token)
    await do(site, f"{path}/reset-name", expectedName="绝无仅有")
    notes = [await do(site, f"{path}/notes", text="来电\n绝无仅有") for _ in range(2)]
    assert notes == [{}, {"repeated": True}]
    await do(site, f"{path}/suspend", message="绝无仅有")
    held = await get(site, f"{path}/export.json")
    counts = [len(held[key]) for key in ("notes", "entries", "results", "bets", "actions")]
    assert (counts, held["standing"]["limits"]["lossLimit"]) == ([1, 2, 1, 1, 5], "900")
    assert held["profile"]["barredNames"] == ["绝无仅有"]
    await do(site, f"{path}/erase")
    assert (await attempt(site, f"{path}/notes", text="绝无仅有"))[0] == 409
    assert "limits" not in (await get(site, path))["standing"]
    for (table,) in await site.sql(
        "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname ~ 'jiule'"
    ):
        assert not await site.sql(f"SELECT FROM {table} AS one WHERE one::text ~ '绝无仅有'"), table


async def found(site, query, limit=100):
    names, cursor = [], ""
    while True:
        page = await get(site, "players", query=query, cursor=cursor, limit=limit)
        names += (one["player"]["name"] for one in page["profiles"])
        if not (cursor := page["cursor"]):
            return names


async def test_search_finds_any_part_of_a_name_in_either_case(site):
    names = "王小明", "小明", "小明的猫", "Alice", "MALICE", "Ｅｖｅ", "Émile", "Юрий", "50%_(x)"
    for number, name in enumerate(names):
        await sign_up(site, name, f"user{number}.Zed" if name == "Alice" else f"user{number}")
    assert await found(site, "小明", limit=1) == ["小明", "小明的猫", "王小明"]
    for query, wanted in {
        "alice": {"Alice", "MALICE"}, "ｌｉｃ": {"Alice", "MALICE"}, "猫": {"小明的猫"},
        "eve": {"Ｅｖｅ"}, "éMI": {"Émile"}, "юр": {"Юрий"}, "ZED": {"Alice"}, "%_(": {"50%_(x)"},
        "明小": set(), "a.i": set(), "\\": set(),
    }.items():  # fmt: skip
        assert set(await found(site, query, limit=1)) == wanted, query


async def test_with_many_players_the_index_is_built_after_the_upgrade(new_site):
    site = await (await new_site()).launch("wallet", "gateway", "office")
    await site.office.stop()
    await site.sql(
        """DROP INDEX jiule_gateway.players_by_piece;
           INSERT INTO jiule_gateway.players (id, name, visited)
           SELECT 'p_' || md5(n::text), '玩家' || n, false FROM generate_series(1, 9000) AS n"""
    )
    await site.office.launch()
    valid = "SELECT FROM pg_index WHERE indisvalid AND indexrelid::regclass::text ~ 'by_piece'"
    await until(lambda: site.sql(valid))
    wanted = sorted(f"玩家{n}" for n in range(1, 9001) if "77" in str(n))
    assert sorted(await found(site, "77")) == wanted


async def test_any_table_of_the_offices_about_players_is_exported_and_erased(new_site):
    site = await (await new_site()).launch("wallet", "gateway", "office")
    one, other = [(await site.ask("POST", "/v1/guests", {}))[1]["playerId"] for _ in range(2)]
    await site.sql(
        f"""SET ROLE jiule_office; CREATE TABLE jiule_office.tags (player_id text, word text);
            INSERT INTO jiule_office.tags VALUES ('{one}', 'vip'), ('{other}', 'new')"""
    )
    _, export = await site.operate("GET", f"/v1/players/{one}/export.json")
    assert export["profile"]["tags"] == [{"player_id": one, "word": "vip"}]
    assert (await site.operate("POST", f"/v1/players/{one}/erase"))[0] == 200
    assert [row[0] for row in await site.sql("SELECT word FROM jiule_office.tags")] == ["new"]

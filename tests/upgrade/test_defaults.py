"""What an earlier release left open is closed by the upgrade."""

import json
import shutil
import time

import jwt
import pytest

from jiule.client import Client
from jiule.players.names import default_name
from jiule.rules.players import external_id
from tests.books.test_platform import KEY, SUB, id_of
from tests.harness.books import get
from tests.harness.command import jiule
from tests.harness.play import Socket
from tests.harness.staff import attempt, do, hire, look
from tests.harness.waiting import until
from tests.upgrade.release import COMMITS, TODAY, released_program
from tests.upgrade.sites import ISSUER, kill_all, running, said_after, site_on


async def upgrade(site):
    await kill_all(site)
    await site.launch()


async def name_of(site, player_id):
    return (await get(site, f"players/{player_id}"))["profile"]["player"]["name"]


@pytest.mark.parametrize("version", COMMITS)
async def test_names_that_were_taken_by_default_go_and_the_erased_get_no_credit(
    new_site, kafka, version
):
    site = await site_on(version, new_site, kafka, accounts={"external": ISSUER})
    own_id, erased_id = await id_of(site), await id_of(site, "gone")
    _, guest = await site.ask("POST", "/v1/guests", {"name": "小明"})
    await do(site, f"players/{erased_id}/erase")
    assert await name_of(site, own_id) == "老王"

    await upgrade(site)

    async def is_replaced():
        return (await name_of(site, own_id)).startswith("玩家")

    await until(is_replaced)
    assert [await name_of(site, one) for one in (guest["playerId"], erased_id)] == ["小明", ""]
    _, refusal = await attempt(site, "transfers", key="k", playerId=erased_id, amount=5)
    assert refusal["code"] == "player_erased"


async def test_nothing_of_an_id_that_was_made_from_a_sub_reaches_the_table(new_site, kafka):
    site = await site_on("0.1.0", new_site, kafka, accounts={"external": ISSUER})
    claims = {"iss": "shop", "aud": "jiule", "sub": SUB, "exp": time.time() + 600}
    token, derived = jwt.encode(claims, KEY, "EdDSA"), external_id(SUB)
    await site.ask("GET", "/v1/me", token=token)
    assert await name_of(site, derived) == default_name(derived)

    site.settings["accounts"] = {"external": {**ISSUER, "name_claim": "name"}, "guests": True}
    await upgrade(site)

    stored = await name_of(site, derived)
    own, watcher = await Socket.open(site, token), await Socket.as_guest(site)
    alias = own.frames[0]["welcome"]["player"]["alias"]
    assert stored == default_name(alias)
    for socket in (own, watcher):
        await socket.ask(join={"tableId": "t", "withCrowd": True})
    await watcher.next("crowd", lambda one: alias in json.dumps(one))
    assert derived not in json.dumps(watcher.frames)


async def test_an_old_folder_starts_on_the_defaults_only_if_it_last_ran_on_them(tmp_path):
    (tmp_path / "s.yaml").write_text("accounts: {guests: false}")
    up = "up", "--port=0", "--data=data"
    async with running(*released_program(), *up, cwd=tmp_path) as process:
        await Client.guest(await said_after(process, "ready"))
    shutil.copytree(tmp_path / "data", tmp_path / "open/data")
    async with running(*released_program(), *up, "--config=s.yaml", cwd=tmp_path) as process:
        await said_after(process, "ready")

    assert "Give --config FILE once" in (await jiule(*up, cwd=tmp_path)).err
    for flags, folder in (((), tmp_path / "open"), (("--config=/dev/null",), tmp_path)):
        async with running(*TODAY, *up, *flags, cwd=folder) as process:
            assert (await Client.guest(await said_after(process, "ready"))).player_id


async def test_it_is_known_who_made_the_tokens_and_links_that_were_stored(new_site, kafka):
    site = await site_on("0.2.0", new_site, kafka)
    li, left = [await hire(site, name, "all") for name in ("li", "left")]
    friend = await hire(site, "friend", "all", token=li)
    far, orphan = (
        await hire(site, "far", "all", token=friend),
        await hire(site, "orphan", "all", token=left),
    )
    player = await site.player()
    link = (await do(site, f"players/{player.player_id}/password-link", token=far))["link"]
    await do(site, "operators/left/remove")

    await upgrade(site)

    check = "POST", "/v1/password-links/check", {"secret": link.rpartition("/")[2]}
    assert (await site.ask(*check))[0] == 200
    assert (await get(site, "health"))["tokensToRotate"] == ["orphan"]
    assert (await do(site, "operators/li/remove"))["alsoRemoved"] == ["far", "friend"]
    assert [(await look(site, "whoami", one))[0] for one in (far, orphan)] == [401, 200]
    assert (await site.ask(*check))[0] == 404

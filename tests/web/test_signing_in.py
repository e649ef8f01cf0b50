"""Signing in when a reply is lost, and inside another site's page."""

import json

import jwt
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.async_api import expect

from examples.embed_site import AUDIENCE, ISSUER, settings_for
from jiule.local.children import free_port
from tests.harness.meddler import Meddler
from tests.harness.page import button, table_site, told
from tests.harness.site import GRANT, room

HOST = """<iframe src="JIULE/#/table/hall-1" title="Game" width="330" height="600"></iframe><script>
const send = () => token && frames[0].postMessage({ type: "jiule:token", token }, "*");
var token = TOKEN;
addEventListener("message", send);
</script>"""


async def embedding(new_site):
    """Returns the site, the host's URL, and a function that signs tokens."""
    port, key = free_port(), ec.generate_private_key(ec.SECP256R1())
    site = await new_site(
        rooms=[room("hall-1", betting=600)], **settings_for(f"http://127.0.0.1:{port}")
    )

    def token(subject, signer=key):
        claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": subject, "name": subject, "exp": 2**32}
        return jwt.encode(claims, signer, "ES256", {"kid": "1"})

    async def page(request):
        text = HOST.replace("JIULE", site.url).replace("TOKEN", json.dumps(request.query["token"]))
        return web.Response(text=text, content_type="text/html")

    async def keys(_):
        public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
        return web.json_response({"keys": [{**public, "kid": "1"}]})

    (app := web.Application()).add_routes([web.get("/", page), web.get("/jwks.json", keys)])
    await (runner := web.AppRunner(app)).setup()
    site.stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", port).start()
    return await site.launch(), f"http://127.0.0.1:{port}/?token=", token


async def test_when_the_host_switches_user_nothing_of_the_last_one_is_left(new_site, visit):
    site, host, token = await embedding(new_site)
    for number, subject in enumerate(("anna", "anna", "anna", "boris"), 1):
        credit = {"key": str(number), "subject": subject, "amount": 1000 * number}
        await site.operate("POST", "/v1/transfers", credit)
    page = await visit(host + token("anna"))
    game = page.frame_locator("iframe")
    await game.locator(".open [data-testid=shun]").click()
    await expect(game.get_by_test_id("balance")).to_have_text("5,900")
    await page.evaluate("next => { token = next; send() }", token("boris"))
    await expect(game.locator(".purse")).to_have_text("boris4,000")
    await expect(game.locator(".mine")).to_have_count(0)


async def test_an_embedded_page_says_that_its_token_is_wrong_or_missing(new_site, visit, look):
    _, host, token = await embedding(new_site)
    forged = token("anna", ec.generate_private_key(ec.SECP256R1()))
    pages = {
        await visit(host + one): words
        for one, words in ((forged, "无效"), ("x", "无效"), ("", "还没有"))
    }
    for page, words in pages.items():
        await expect(told(page.frame_locator("iframe"))).to_contain_text(words)
    await look(next(iter(pages)), "wrong-token", audit=False)
    for page in pages:
        await page.evaluate("next => { token = next; send() }", token("anna"))
        await expect(page.frame_locator("iframe").locator(".purse")).to_contain_text("anna")
        await expect(told(page.frame_locator("iframe"))).to_have_text("")


async def test_a_form_whose_reply_was_lost_can_be_sent_again(new_site, visit):
    network = await Meddler.before(await table_site(new_site))
    page = await visit(network.url, "en")

    async def twice(path, action, **fields):
        for name, text in fields.items():
            await page.locator(f"[name={name}]").first.fill(text)
        network.answers[path] = lambda *_: (502, b"")
        await button(page, action).click()
        await expect(page.get_by_role("alert")).to_contain_text("Try again")
        network.answers.clear()
        await button(page, action).click()

    async def open_account():
        await expect(page.get_by_role("dialog")).to_have_count(0)
        await expect(page.get_by_test_id("balance")).to_have_text(f"{GRANT:,}")
        await button(page, "Menu").click()
        await button(page, "Account").click()

    await open_account()
    await twice("/password", "Keep this account", username="meimei", password="long enough")
    await expect(told(page)).to_have_text("Saved")
    await open_account()
    await twice("/password", "Change password", current="long enough", password="longer still")
    await open_account()
    await button(page, "Sign out").click()
    await button(page, "I am new here").click()
    await twice("/accounts", "Create account", username="another", password="long enough")
    await open_account()
    await expect(page.get_by_role("dialog")).to_contain_text("Saved as another")

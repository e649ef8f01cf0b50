"""Short words for working in the console."""

from playwright.async_api import expect

from tests.harness.site import OPERATOR_TOKENS


class Console:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.dialog, self.main = page.get_by_role("dialog"), page.get_by_role("main")

    @classmethod
    async def open(cls, visit, site, address="/", token=None, locale="en", office=0, phone=False):
        url = f"{site.replicas['office'][office].url}/"
        page = await visit(f"{url}#token={token or OPERATOR_TOKENS['all']}", locale, phone)
        await expect(page.locator(".frame")).to_be_visible()
        console = cls(page, url)
        await (console.loaded() if address == "/" else console.go(address))
        return console

    async def go(self, address):
        await self.page.goto(f"{self.url}#{address}")
        await self.loaded()

    async def loaded(self):
        await self.page.evaluate("new Promise(wake => setTimeout(wake, 50))")
        await expect(self.page.locator("h1")).to_be_visible()
        await expect(self.page.locator(".ant-skeleton, [aria-busy=true]")).to_have_count(0)

    def button(self, name):
        return self.main.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True).first

    def figure(self, title):
        return self.page.locator(".ant-statistic", has_text=title).locator(".amount")

    def row(self, text):
        return self.main.get_by_role("row").filter(has_text=text)

    async def begin(self, name, **fields):
        """Opens an action's dialog, and fills in the fields whose labels begin so."""
        await self.button(name).click()
        await self.fill(**fields)

    async def fill(self, **fields):
        for label, text in fields.items():
            await self.dialog.get_by_role("textbox", name=label.replace("_", " ")).first.fill(text)

    async def press(self, name):
        await self.dialog.get_by_role("button", name=name, exact=True).click()

    async def choose(self, label, option):
        await self.page.get_by_role("combobox", name=label, exact=True).click()
        await self.page.locator(".ant-select-dropdown:visible").get_by_title(option).click()

    async def says(self, words):
        await expect(self.page.get_by_text(words).first).to_be_visible()

    async def credit(self, amount, reason="goodwill"):
        """As far as the review."""
        await self.begin("Credit or debit", Amount=amount, Reason=reason)
        await self.press("Next")


async def lose(page, pattern, what):
    """Loses the next POST's "request", or only its "reply"."""

    async def cut(route):
        if route.request.method != "POST":
            await route.fallback()
            return
        if what == "reply":
            await route.fetch()
        await route.abort()
        await page.unroute(pattern, cut)

    await page.route(pattern, cut)

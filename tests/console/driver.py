"""The console as a user handles it."""

import re
from pathlib import Path

from playwright.async_api import expect

from tests.programs import missing

CONSOLE = Path(__file__).parents[2] / "services/gateway/magi_gateway/console"
AXE = CONSOLE / "node_modules/axe-core/axe.min.js"
KEY_MS = 60
PHONE = {"width": 360, "height": 740}
MARKUP = '<script>document.title="ran"</script><img src=/planted onerror=alert(1)><i>plain</i>'


class Console:
    def __init__(self, page):
        self.page = page
        self.box = page.locator("#question")
        self.turns = page.get_by_role("article")
        self.turn = self.turns.last
        self.outcome = self.turn.locator(".outcome")
        self.ruling = self.turn.locator(".ruling")
        self.rows = page.locator(".rows a")

    def seat(self, agent):
        return self.turn.locator(f".seat[data-agent={agent}]")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title)

    async def choose(self, **options):
        await self.button(re.compile("^Options")).click()
        for label, option in options.items():
            await self.page.get_by_role("combobox", name=label).select_option(option)

    async def ask(self, question, mode=None, until=None):
        if mode:
            await self.page.get_by_role("radio", name=mode).check()
        await self.box.fill(question)
        await self.box.press("Enter")
        await expect(self.turn.locator("h2")).to_have_text(question)
        if until:
            await expect(self.outcome).to_have_text(until)

    async def type(self, field, text):
        """Key by key, as fast as a person does."""
        await field.press_sequentially(text, delay=KEY_MS)

    async def second_tab(self):
        page = await self.page.context.new_page()
        await page.goto(self.page.url)
        return Console(page)

    async def confirm(self, name):
        await self.button(name).last.click()
        await self.page.get_by_role("dialog").get_by_role("button", name=name).click()

    async def download(self, name):
        async with self.page.expect_download() as started:
            await self.button(name).last.click()
        return await (await started.value).path()

    async def drop(self, name, content):
        files = await self.page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], name));
                return transfer;
            }""",
            [name, list(content)],
        )
        await self.box.dispatch_event("drop", {"dataTransfer": files})

    async def flaws(self):
        """What axe finds serious on the screen, any scrolling sideways, and any `MARKUP` let in."""
        if not AXE.exists():
            missing(f"axe-core (npm install, in {CONSOLE})")
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE.read_text())
        report = await self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        found = [
            f"{violation['id']}: {node['target']}: {node['failureSummary']}"
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        if await self.page.locator("html").evaluate("html => html.scrollWidth > html.clientWidth"):
            found.append("The page scrolls sideways")
        if await self.page.locator("main").locator("script, img, i").count():
            found.append("Text has become markup")
        return found


async def recorded(http):
    """Returns once the history holds every case."""
    while not (await http.get("/api/v1/rebuild")).json()["caught_up"]:
        pass

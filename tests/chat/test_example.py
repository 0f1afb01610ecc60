"""The example app, built by its own script, in real Chromium."""

import asyncio
import json
import shutil

import pytest
from playwright.async_api import expect
from starlette.staticfiles import StaticFiles

from magi_shared.service.web import listen, serving, url_of
from tests.chat.errands import HERE
from tests.chat.sdk import EXAMPLE, node_for

pytestmark = pytest.mark.xdist_group("chat")

FORGET_THE_CALLS = """
const chat = JSON.parse(sessionStorage.chat);
chat.messages.at(-1).parts = [];
sessionStorage.chat = JSON.stringify(chat);
"""


@pytest.fixture(scope="module")
async def site(tmp_path_factory):
    node_for(EXAMPLE)
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(EXAMPLE / "index.html", folder)
    command = "npm", "run", "--silent", "build", "--", f"--outdir={folder}/dist"
    build = await asyncio.create_subprocess_exec(*command, cwd=EXAMPLE)
    assert await build.wait() == 0
    with listen("127.0.0.1", 0) as listener:
        async with serving(StaticFiles(directory=folder, html=True), listener):
            yield url_of(listener)


@pytest.mark.parametrize("transport", ["sse", "websocket"])
async def test_approve_and_deny(browser, site, magi, transport):
    async with await browser.new_context(geolocation=HERE, permissions=["geolocation"]) as context:
        page, faults = await context.new_page(), []
        page.on("pageerror", faults.append)
        await page.goto(f"{site}/?magi={magi.url}&transport={transport}")
        answer = page.locator("article.assistant").last

        async def ask(words):
            await page.get_by_label("Message").fill(words)
            await page.get_by_role("button", name="Send").click()
            await expect(page.get_by_role("button", name="Approve")).to_have_count(2)

        await ask("Pay and locate")
        # As if the page had been left before the calls came, so that only a resume can show them.
        await page.add_init_script(FORGET_THE_CALLS)
        await page.reload()
        await page.get_by_role("group", name="get_location").get_by_text("Approve").click()
        await page.get_by_role("group", name="process_payment").get_by_text("Deny").click()
        await expect(answer).to_contain_text("Done:")
        await expect(answer.locator("output")).to_contain_text(["Denied", '"latitude":35.2'])

        await ask("Now pay and locate")
        await page.get_by_role("group", name="process_payment").get_by_text("Approve").click()
        await page.get_by_role("group", name="get_location").get_by_text("Deny").click()
        await expect(answer).to_contain_text("Done:")
        await expect(answer.locator("output")).to_contain_text(["12.00 USD", "Denied"])

        await expect(page.locator("article")).to_have_count(4)
        await expect(page.get_by_role("alert")).to_have_count(0)
    assert faults == []


@pytest.mark.parametrize("by", ["a new message", "somebody else"])
async def test_a_cancelled_payment_cannot_be_approved(browser, site, magi, by):
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.goto(f"{site}/?magi={magi.url}")
        payment = page.locator("article.assistant").first

        async def say(words):
            await page.get_by_label("Message").fill(words)
            await page.get_by_role("button", name="Send").click()

        await say("Do pay")
        await expect(payment.get_by_role("button", name="Approve")).to_be_visible()
        await expect(page.get_by_role("button", name="Send")).to_be_enabled()
        if by == "a new message":
            await say("Never mind")
        else:
            chat = json.loads(await page.evaluate("sessionStorage.chat"))
            (await magi.http.delete(f"/api/chat/{chat['id']}/stream")).raise_for_status()
        for _ in range(3):  # The last time, the page has saved the message as it ended.
            await expect(payment.locator("output")).to_contain_text("cancelled")
            await expect(page.get_by_role("button", name="Approve")).to_have_count(0)
            await expect(payment).not_to_contain_text("Waiting")
            await page.reload()

"""One Chromium for all of the console's tests, and a fresh page for each."""

import shutil
from contextlib import AsyncExitStack

import pytest
from playwright.async_api import async_playwright, expect

from tests.console.driver import Console
from tests.console.relay import Relay
from tests.programs import missing

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
async def browser():
    chromium = shutil.which("chromium") or missing("Chromium (apt install chromium)")
    expect.set_options(timeout=15_000)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)


@pytest.fixture
def model(magi):
    return magi.model


@pytest.fixture
async def visit(browser):
    """Opens the console at a URL. A script error or a breach of its policy fails the test."""
    faults = []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    async with AsyncExitStack() as stack:

        async def visit(url, **options):
            context = await browser.new_context(reduced_motion="reduce", **options)
            await stack.enter_async_context(context)
            page = await context.new_page()
            page.on("pageerror", faults.append)
            page.on("console", note_breach)
            await page.goto(url)
            return Console(page)

        yield visit
    assert faults == []


@pytest.fixture
async def console(visit, magi):
    return await visit(magi.url)


@pytest.fixture
async def relay(magi):
    async with Relay(magi.url) as relay:
        yield relay

"""A fresh page for each of the console's tests."""

from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from testbed.deployment import deployed
from testbed.scripted_model import default
from tests.console.driver import Console
from tests.console.relay import Relay


@pytest.fixture(scope="session")
async def shared_server():
    here = Path(__file__).parent
    async with deployed(
        agents=here / "agents", councils=here / "councils", voice_recogniser="openai/whisper-tiny"
    ) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """Like `magi`, with tools and a council of its own, and no other test's cases in its inbox."""
    shared_server.model.script = default
    shared_server.model.calls.clear()
    return shared_server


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

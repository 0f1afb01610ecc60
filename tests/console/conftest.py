"""One Chromium for all of the console's tests, and a fresh page for each."""

import shutil
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from testbed.deployment import deployed
from testbed.scripted_model import default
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
def microphone(tmp_path_factory):
    """The WAV file that Chromium hears, each time that a page starts to listen."""
    return tmp_path_factory.mktemp("microphone") / "speech.wav"


@pytest.fixture(scope="session")
async def browser(microphone):
    chromium = shutil.which("chromium") or missing("Chromium (apt install chromium)")
    expect.set_options(timeout=15_000)
    hearing = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}%noloop",
    ]
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(
            executable_path=chromium, args=LOOPBACK_ONLY + hearing
        )


@pytest.fixture(scope="session")
async def shared_office():
    here = Path(__file__).parent
    async with deployed(
        agents=here / "agents", councils=here / "councils", voice_recogniser="openai/whisper-tiny"
    ) as office:
        yield office


@pytest.fixture
def office(shared_office):
    """Like `magi`, with tools and a council of its own, and no other test's cases in its inbox."""
    shared_office.model.script = default
    shared_office.model.calls.clear()
    return shared_office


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

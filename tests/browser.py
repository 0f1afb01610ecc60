"""One Chromium for every test that needs it."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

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
# Chromium draws its own toolbar as web pages, which costs a second for each window.
NO_TOOLBAR = (
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,"
    "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,MediaRouter,OptimizationHints,PaintHolding"
)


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
            executable_path=chromium, args=[*LOOPBACK_ONLY, NO_TOOLBAR, *hearing]
        )

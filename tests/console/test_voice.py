"""Synthesised speech goes into Chromium's microphone, and through the real recogniser."""

import asyncio
import re
import wave

import pytest
from playwright.async_api import expect

from magi_gateway.voice import engines
from testbed.scripted_model import vote
from tests.programs import missing

pytestmark = pytest.mark.xdist_group("console")

COUNT_SAMPLES_PLAYED = """() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.loudSamples = 0;
    AudioBufferSourceNode.prototype.start = function (when) {
        window.loudSamples += this.buffer.getChannelData(0).filter((sample) => sample > 0.1).length;
        start.call(this, when);
    };
}"""


async def test_a_spoken_question_is_shown_ruled_on_and_answered_aloud(visit, server, microphone):
    if not engines.installed():
        missing("the voice extra: uv sync --extra voice")
    speaker = await engines.Synthesiser.named(server.settings.voice_speaker)
    pcm = b"".join([part async for part in speaker.say("Should we open the new shop on Friday?")])
    with wave.open(str(microphone), "wb") as recording:
        recording.setparams((1, 2, speaker.sample_rate, 0, "NONE", ""))
        recording.writeframes(bytes(speaker.sample_rate // 2 * 2) + pcm)
    server.model.script = lambda _: vote("reject", rationale="The shop is not ready. " * 10)

    console = await visit(server.url, permissions=["microphone"])
    page, status = console.page, console.page.locator(".talking")
    await page.evaluate(COUNT_SAMPLES_PLAYED)
    frames, said = [], asyncio.Event()

    def sent(frame):
        # The question, the silence before it and a second more, at 16 kHz.
        frames.append(frame if isinstance(frame, bytes) else b"")
        if sum(map(len, frames)) / 32_000 > len(pcm) / 2 / speaker.sample_rate + 1.5:
            said.set()

    page.on("websocket", lambda socket: socket.on("framesent", sent))
    await console.button("Push to talk").hover()
    await page.mouse.down()
    await expect(status).to_contain_text("Listening")
    await asyncio.wait_for(said.wait(), 60)
    await page.mouse.up()

    transcript = console.turn.locator("h2")
    await expect(transcript).to_have_text(re.compile("shop on Friday", re.I), timeout=100_000)
    await expect(console.outcome).to_have_text("Rejected")
    await expect(status).to_contain_text("SpeakingRejected")
    await page.wait_for_function("() => window.loudSamples > 100", timeout=60_000)
    assert await console.flaws() == []

    await console.button("Push to talk").press("Space")
    await expect(status).to_contain_text("Listening")
    await page.keyboard.press("Escape")
    await expect(status).to_have_count(0)

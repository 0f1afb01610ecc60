"""Real synthesised speech, through the real recogniser."""

import asyncio
import json
from contextlib import asynccontextmanager

import numpy as np
import pytest
from websockets.asyncio.client import connect

from magi_gateway.voice import engines
from testbed.deployment import deployed
from testbed.scripted_model import vote
from tests.programs import missing

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("voice")]

RECOGNISER = "openai/whisper-tiny"


def at_16_khz(pcm, rate):
    samples = np.frombuffer(pcm, "<i2")
    times = np.arange(0, len(samples), rate / 16_000)
    return np.interp(times, np.arange(len(samples)), samples).astype("<i2").tobytes()


@pytest.fixture(scope="module")
async def magi():
    if not engines.installed():
        missing("the voice extra: uv sync --extra voice")
    async with deployed(
        "gatekeeper", "persona", "judge", "gateway", voice_recogniser=RECOGNISER
    ) as magi:
        yield magi


@pytest.fixture(scope="module")
async def question(magi):
    speaker = await engines.Synthesiser.named(magi.settings.voice_speaker)
    pcm = b"".join([part async for part in speaker.say("Should we open the new shop on Friday?")])
    return at_16_khz(pcm, speaker.sample_rate)


@asynccontextmanager
async def talking(magi):
    async with connect(magi.url.replace("http", "ws") + "/ws/voice", proxy=None) as socket:

        async def until(type):
            frames = []
            async with asyncio.timeout(100):
                while not frames or frames[-1]["type"] != type:
                    got = await socket.recv()
                    is_audio = isinstance(got, bytes)
                    frames.append({"type": "audio", "pcm": got} if is_audio else json.loads(got))
            return frames

        async def say(pcm, **fields):
            await socket.send(json.dumps({"type": "listen", **fields}))
            for start in range(0, len(pcm), 32_001):
                await socket.send(pcm[start : start + 32_001])
            await socket.send(json.dumps({"type": "end", "ref": 1}))

        yield socket, say, until


async def test_a_spoken_question_gets_a_transcript_a_ruling_and_speech(magi, question):
    magi.model.script = lambda _: vote("reject", rationale="The shop is not ready. " * 20)
    async with talking(magi) as (socket, say, until):
        await say(question, rule="unanimous")
        *_, transcript = await until("transcript")
        assert "shop on friday" in transcript["text"].lower()
        *_, closed, start = await until("speech_start")
        assert closed["data"]["question"] == transcript["text"]
        assert closed["data"]["final"]["council"]["rule"] == "unanimous"
        assert start["text"].startswith("Rejected")

        spoken = b"".join([(await until("audio"))[-1]["pcm"] for _ in range(25)])
        await socket.send(question[:3200])
        *rest, end = await until("speech_end")
    assert end["interrupted"]
    assert len(rest) < 100
    heard = await engines.transcribe(RECOGNISER, at_16_khz(spoken, start["sample_rate"]))
    assert "reject" in heard.text.lower()


@pytest.mark.parametrize(
    ("seconds", "fields", "said"),
    [(0, {}, "No speech"), (1, {}, "No speech"), (61, {}, "60 s"), (0, {"rul": 1}, "'rul'")],
)
async def test_what_is_no_question_opens_no_case(magi, seconds, fields, said):
    magi.model.calls.clear()
    async with talking(magi) as (_, say, until):
        await say(bytes(32_000 * seconds), **fields)
        assert said in (await until("error"))[-1]["error"]["message"]
    assert not magi.model.calls

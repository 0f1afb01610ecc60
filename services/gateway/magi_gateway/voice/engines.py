"""Speech to text and back. Each model is loaded at its first use, and works in a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import structlog

from magi_shared.contract.errors import Refusal

if TYPE_CHECKING:
    from piper import PiperVoice

T = TypeVar("T")

_VOICES = "rhasspy/piper-voices"


class Heard(NamedTuple):
    text: str
    language: str


class Synthesiser:
    def __init__(self, name: str, voice: "PiperVoice") -> None:
        self._name, self._voice = name, voice
        self.sample_rate = voice.config.sample_rate
        self.language = voice.config.espeak_voice.partition("-")[0]

    @classmethod
    async def named(cls, name: str) -> "Synthesiser":
        return cls(name, await _work(name, lambda: _voice(name)))

    async def say(self, text: str) -> AsyncIterator[bytes]:
        """16-bit mono PCM, a sentence at a time."""
        from piper import SynthesisConfig

        # With no noise, the same words always sound the same.
        steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
        sentences = iter(self._voice.synthesize(text, steady))
        while sentence := await _work(self._name, lambda: next(sentences, None)):
            yield sentence.audio_int16_bytes


def installed() -> bool:
    return all(find_spec(name) for name in ("faster_whisper", "piper"))


async def transcribe(model: str, pcm: bytes) -> Heard:
    """From 16-bit mono PCM at 16 kHz."""

    def run() -> Heard:
        import numpy as np

        samples = np.frombuffer(pcm, "<i2", len(pcm) // 2).astype(np.float32) / 2**15
        # Without the filter, Whisper makes up words for silence.
        segments, about = _recogniser(model).transcribe(samples, vad_filter=True)
        return Heard("".join(segment.text for segment in segments).strip(), about.language)

    return await _work(model, run)


async def _work(model: str, job: Callable[[], T]) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(_thread(model), job)
    except Exception as fault:
        structlog.get_logger().exception("speech model failed", model=model)
        message = f"The speech model {model} failed with {type(fault).__name__}. See the log"
        raise Refusal("unavailable", message) from None


@cache
def _thread(model: str) -> ThreadPoolExecutor:
    """One for each model, so that speech never takes every core from the gateway."""
    return ThreadPoolExecutor(1, model)


@cache
def _recogniser(name: str) -> Any:
    from faster_whisper import WhisperModel

    from magi_gateway.voice.whisper_files import located

    return WhisperModel(str(located(name)), device="cpu", compute_type="int8", cpu_threads=2)


@cache
def _voice(name: str) -> "PiperVoice":
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    if name.endswith(".onnx"):
        return PiperVoice.load(Path(name).expanduser())
    locale, speaker, quality = name.split("-")
    file = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
    return PiperVoice.load(hf_hub_download(_VOICES, file), hf_hub_download(_VOICES, f"{file}.json"))

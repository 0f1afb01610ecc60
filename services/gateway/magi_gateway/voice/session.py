"""A socket that also hears and speaks. What is heard becomes a request like any other."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from pydantic_core import to_json

from magi_gateway.application.case_service import CaseService
from magi_gateway.streaming.log_reader import Delivery
from magi_gateway.streaming.subscription import Subscription
from magi_gateway.voice import engines
from magi_gateway.websocket import frames
from magi_gateway.websocket.session import Session
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.contract.request import to_request
from magi_shared.contract.result import Result
from magi_shared.jobs import cancel

MAX_SECONDS = 60

_BYTES_A_SECOND = 2 * 16_000
_SPOKEN_CHARS = 1500
_CHUNKS_A_SECOND = 10
_AHEAD_S = 1
"""Audio is sent no further ahead than this, so that an interruption is heard at once."""


def in_words(result: Result) -> str:
    """What is read out: a failure is never spoken as a ruling."""
    if result.status != "completed":
        return f"No decision. {result.error.message if result.error else 'It was cancelled.'}"
    if result.final:
        return result.final.summary
    answers = (f"{name}: {said}" for name, said in (result.responses or {}).items())
    return result.response or "\n".join(answers)


class VoiceSession(Session):
    def __init__(
        self, websocket: WebSocket, service: CaseService, subscription: Subscription
    ) -> None:
        super().__init__(websocket, service, subscription)
        self._fields: dict[str, Any] = {}
        self._audio: bytearray | None = None
        """The utterance so far, or None between two."""
        self._asked: tuple[str, str] | None = None
        """The case whose result is to be spoken, and the language that it was asked in."""
        self._text_parts: asyncio.Task[None] | None = None

    async def run(self) -> None:
        try:
            await super().run()
        finally:
            await self._stop_speaking()

    async def on_bytes(self, data: bytes) -> None:
        if self._audio is None:
            await self._listen_for(self._fields)
        assert self._audio is not None
        if len(self._audio) <= MAX_SECONDS * _BYTES_A_SECOND:
            self._audio += data

    async def on_frame(self, fields: dict[str, Any], ref: frames.Ref) -> None:
        match str(fields.get("type")).lower():
            case "listen":
                await self._listen_for({name: v for name, v in fields.items() if name != "type"})
                self.ack(ref)
            case "end":
                await self._ask(ref)
            case "hush":
                await self._stop_speaking()
                self.ack(ref)
            case _:
                await super().on_frame(fields, ref)

    def on_sent(self, delivery: Delivery) -> None:
        if delivery.closes and self._asked and self._asked[0] == delivery.case_id:
            (_, language), self._asked = self._asked, None
            result = CaseClosed.model_validate_json(delivery.json).data
            self._text_parts = asyncio.create_task(self._read_out(result, language))

    async def _listen_for(self, fields: dict[str, Any]) -> None:
        self._subscription.caller.require("ask")
        if self._service.demo or not engines.installed():
            raise Refusal("unavailable", "This server has no voice. Install magi-council[voice]")
        await self._stop_speaking()
        # Kept even if they are refused, so that the audio is never asked under older ones.
        self._fields, self._audio = fields, bytearray()
        to_request(fields | {"question": "?"})

    async def _ask(self, ref: frames.Ref) -> None:
        audio, self._audio = bytes(self._audio or b""), None
        if len(audio) > MAX_SECONDS * _BYTES_A_SECOND:
            raise Refusal("too_large", f"A spoken question may last {MAX_SECONDS} s")
        if audio:
            await self._service.use_quota(self._subscription.caller)
        model = self._service.settings.voice_recogniser
        if not (audio and (heard := await engines.transcribe(model, audio)).text):
            raise Refusal("invalid_request", "No speech was heard. Send 16-bit mono PCM at 16 kHz")
        self._subscription.say(
            to_json({"type": "transcript", "ref": ref, **heard._asdict()}).decode()
        )
        case_id = await self.ask(to_request(self._fields | {"question": heard.text}), ref)
        self._asked = case_id, heard.language

    async def _stop_speaking(self) -> None:
        self._asked = None
        if self._text_parts:
            await cancel(self._text_parts)

    async def _read_out(self, result: Result, language: str) -> None:
        ending: dict[str, object] = {"type": "speech_end", "case_id": result.case_id}
        interrupted = True
        try:
            speaker = await engines.Synthesiser.named(self._service.settings.voice_speaker)
            if speaker.language != language:
                message = (
                    f"The voice speaks {speaker.language}. Set MAGI_VOICE_SPEAKER for {language}"
                )
                raise Refusal("unavailable", message)
            with suppress(WebSocketDisconnect):
                await self._play(speaker, result)
            interrupted = False
        except Refusal as refusal:
            interrupted, ending["error"] = False, refusal.problem
        finally:
            self._subscription.say(to_json(ending | {"interrupted": interrupted}).decode())

    async def _play(self, speaker: engines.Synthesiser, result: Result) -> None:
        text, rate = in_words(result)[:_SPOKEN_CHARS], speaker.sample_rate
        start = {"type": "speech_start", "case_id": result.case_id, "text": text}
        await self._websocket.send_json(start | {"sample_rate": rate})
        size, played_by = 2 * (rate // _CHUNKS_A_SECOND), 0.0
        async for sentence in speaker.say(text):
            for at in range(0, len(sentence), size):
                await asyncio.sleep(played_by - _AHEAD_S - time.monotonic())
                await self._websocket.send_bytes(chunk := sentence[at : at + size])
                played_by = max(played_by, time.monotonic()) + len(chunk) / (2 * rate)

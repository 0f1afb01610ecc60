"""One seat's events in the log, from `agent_start` to `agent_complete`.

Each append names the seat's previous event. So when a second worker takes the seat over, or the
judge calls time on it, the first worker's next append fails, and it stops.
"""

import asyncio
from contextlib import suppress
from typing import Literal, TypedDict

from magi_shared.bus import subjects
from magi_shared.bus.faults import persist
from magi_shared.bus.log import Log
from magi_shared.contract.events import (
    EVENT,
    AgentComplete,
    AgentStart,
    Answer,
    Delta,
    Event,
    Handoff,
)
from magi_shared.contract.result import Usage

_COALESCE_S = 0.1


class Fenced(Exception):
    """Somebody else has written to this seat."""


class Speaker(TypedDict):
    case_id: str
    agent: str
    seat: str
    round: int


class Transcript:
    """The seat's `Voice`. Speaking never waits: `write` stores it in the background."""

    def __init__(self, log: Log, handoff: Handoff) -> None:
        self.speaker = Speaker(
            case_id=handoff.case_id, agent=handoff.to_agent, seat=handoff.seat, round=handoff.round
        )
        self.usage = Usage()
        self._log = log
        self._last = self._attempt = 0
        self._void = False
        self._unwritten: list[Event] = []
        self._spoken, self._concluded = asyncio.Event(), asyncio.Event()

    async def begin(self) -> bool:
        """Start an attempt. False if an earlier worker got as far as an answer."""
        if last := await self._log.last(self._subject("*")):
            self._last = last.seq
            if start := await self._log.last(self._subject("start")):
                self._attempt = AgentStart.model_validate_json(start.data).attempt
            match EVENT.validate_json(last.data):
                case AgentComplete():
                    return False
                case event if isinstance(event, Answer):
                    await self._append(AgentComplete(**self.speaker, attempt=self._attempt))
                    return False
        await self._append(self._next_attempt())
        return True

    def say(self, text: str) -> None:
        self._add("thinking", text)

    def think(self, text: str) -> None:
        self._add("reasoning", text)

    def spend(self, usage: Usage) -> None:
        self.usage += usage

    def start_over(self) -> None:
        """The old text stays visible until there is new text to replace it."""
        self._void = True

    def conclude(self, answer: Answer) -> None:
        self._unwritten += [answer, AgentComplete(**self.speaker, attempt=self._attempt)]
        self._concluded.set()
        self._spoken.set()

    async def write(self) -> None:
        """Store the first words at once and the rest in batches, until the seat is complete."""
        while self._unwritten or not self._concluded.is_set():
            await self._spoken.wait()
            self._spoken.clear()
            batch, self._unwritten = self._unwritten, []
            for event in batch:
                await self._append(event)
            with suppress(TimeoutError):
                async with asyncio.timeout(_COALESCE_S):
                    await self._concluded.wait()

    def _add(self, kind: Literal["thinking", "reasoning"], text: str) -> None:
        if not text:
            return
        if self._void:
            self._void = False
            self._unwritten.append(self._next_attempt())
        match self._unwritten:
            case [*_, Delta() as unsent] if unsent.type == kind:
                self._unwritten[-1] = unsent.model_copy(update={"content": unsent.content + text})
            case _:
                self._unwritten.append(Delta(**self.speaker, type=kind, content=text))
        self._spoken.set()

    def _next_attempt(self) -> AgentStart:
        self._attempt += 1
        return AgentStart(**self.speaker, attempt=self._attempt)

    async def _append(self, event: Event) -> None:
        data, chain = event.model_dump_json().encode(), self._subject("*")
        seq = await persist(
            lambda: self._log.append(subjects.of(event), data, after=self._last, chain=chain)
        )
        if seq is None:
            # It may have been our own write, stored though its acknowledgement was lost.
            last = await persist(lambda: self._log.last(chain))
            if not last or last.data != data:
                raise Fenced
            seq = last.seq
        self._last = seq

    def _subject(self, step: subjects.Step) -> str:
        speaker = self.speaker
        return subjects.seat(speaker["case_id"], speaker["seat"], speaker["round"], step)

"""One seat's events in the log, from `agent_start` to `agent_complete`.

Each append names the seat's previous event. So when a second worker takes the seat over, or the
judge calls time on it, the first worker's next append fails, and it stops.
"""

import asyncio
from collections.abc import Sequence
from typing import Literal

from magi_persona.runtime.interruptions import Fenced
from magi_shared.bus import subjects
from magi_shared.bus.batches import Write
from magi_shared.bus.faults import StaleRead, retry_forever
from magi_shared.bus.log import Log
from magi_shared.contract.events import (
    EVENT,
    AgentComplete,
    AgentStart,
    Answer,
    Delta,
    Event,
    Handoff,
    ReadingPrompt,
    Report,
    Resumed,
    Speaker,
    ToolEvent,
    ToolOutput,
    ToolStream,
    ToolUse,
    Waiting,
)
from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import PromptRead, Searched
from magi_shared.waiting import at_most

_SHORTEST_PAUSE_S, _LONGEST_PAUSE_S, _TEXTS_A_SECOND = 0.1, 0.6, 400
"""Between a seat's pieces of text. The more seats a process has at work, the longer it is."""
_MAX_REPORT_CHARS, _MAX_DELTA_CHARS = 180_000, 60_000


class SeatWriter:
    """The seat's `Voice`. Speaking never waits: `write` stores it in the background.

    Where nobody is `watching`, words are kept until another event follows them.
    """

    OUTPUT_CHARS = 20_000
    _at_work = 0

    def __init__(self, log: Log, handoff: Handoff, *, watching: bool = True) -> None:
        self.speaker = Speaker(
            case_id=handoff.case_id, agent=handoff.to_agent, seat=handoff.seat, round=handoff.round
        )
        self.usage, self.steps = Usage(), 0
        self.model: str | None = None
        self.last = 0
        """The sequence of the seat's latest event."""
        self._log, self._leg, self._watching = log, handoff.leg, watching
        self.attempt = 0
        self._void = False
        self._unwritten: list[Event | asyncio.Event] = []
        self._spoken, self._urgent = asyncio.Event(), asyncio.Event()

    async def begin(self) -> bool:
        """Start an attempt. False if an earlier worker got as far as an answer or a wait."""
        first = AgentStart(**self.speaker, attempt=1)
        data, chain = first.model_dump_json().encode(), self._subject("*")
        if self._leg == 1 and (
            seq := await self._log.append(subjects.of(first), data, chain=chain)
        ):
            self.last, self.attempt = seq, 1
            return True
        if last := await self._log.last(chain):
            self.last = last.seq
            if isinstance(start := await self._latest("start"), AgentStart):
                self.attempt = start.attempt
            match EVENT.validate_json(last.data):
                case Waiting(leg=leg) if leg < self._leg:
                    raise StaleRead
                case AgentComplete() | Waiting():
                    return False
                case event if isinstance(event, Answer):
                    await self._append(AgentComplete(**self.speaker, attempt=self.attempt))
                    return False
            if isinstance(go := await self._latest("go"), Resumed) and go.leg > self._leg:
                return False
            match await self._latest("cost"):
                case Report(data={"usage": usage, "steps": int(steps)}):
                    self.usage, self.steps = Usage.model_validate(usage), steps
        await self._append(self._next_attempt())
        return True

    async def tool_events(self, after: int) -> list[ToolEvent]:
        async def read() -> list[Event]:
            entries = self._log.read(self._subject("tool"), after)
            return [EVENT.validate_json(entry.data) async for entry in entries]

        return [event for event in await retry_forever(read) if isinstance(event, ToolEvent)]

    def say(self, text: str) -> None:
        self._speak("thinking", text)

    def think(self, text: str) -> None:
        self._speak("reasoning", text)

    def searched(self, search: Searched) -> None:
        call, result = search.call, search.result
        about = self.speaker | {"tool": call.name, "tool_use_id": call.id}
        said = {"output": result.content[: self.OUTPUT_CHARS], "is_error": result.is_error}
        self.add(ToolUse.model_validate(about | {"input": call.input}))
        self.add(ToolOutput.model_validate(about | said))

    def reading(self, progress: PromptRead) -> None:
        self.add(ReadingPrompt(**self.speaker, tokens_read=progress.done, tokens=progress.total))

    def spend(self, usage: Usage) -> None:
        self.usage += usage

    def start_over(self) -> None:
        """The old text stays visible until there is new text to replace it."""
        self._void = True

    def report_cost(self) -> None:
        usage = self.usage
        data = {"total_usd": usage.cost_usd, "steps": self.steps, "usage": usage.model_dump()}
        report = {"type": "cost", "data": data | {"model": self.model}}
        self.add(Report.model_validate(self.speaker | report))

    def add(self, event: Event) -> None:
        if isinstance(event, Report | ToolStream) and _is_too_large(event):
            event = event.model_copy(update={"data": {"too_large": True}})
        if self._void:
            self._void = False
            self._unwritten.append(self._next_attempt())
        self._unwritten.append(event)
        if self._watching or not isinstance(event, Delta):
            self._spoken.set()

    async def flush(self) -> None:
        """Return once all that has been said is stored."""
        self._unwritten.append(stored := asyncio.Event())
        self._spoken.set()
        self._urgent.set()
        await stored.wait()

    async def conclude(self, answer: Answer, model: str | None) -> None:
        self._unwritten += [
            answer.model_copy(update={"usage": self.usage, "model": model}),
            AgentComplete(**self.speaker, attempt=self.attempt),
        ]
        await self.flush()

    async def write(self) -> None:
        """Store the first words at once and the rest in batches, until cancelled."""
        SeatWriter._at_work += 1
        try:
            while True:
                await self._spoken.wait()
                await self._write_what_is_said()
        finally:
            SeatWriter._at_work -= 1

    async def _write_what_is_said(self) -> None:
        self._spoken.clear()
        self._urgent.clear()
        batch, self._unwritten = self._unwritten, []
        await self._append_all([item for item in batch if not isinstance(item, asyncio.Event)])
        for item in batch:
            if isinstance(item, asyncio.Event):
                item.set()
        if batch and isinstance(batch[-1], Delta | ToolStream):
            pause_s = max(self._at_work / _TEXTS_A_SECOND, _SHORTEST_PAUSE_S)
            await at_most(min(pause_s, _LONGEST_PAUSE_S), self._urgent)

    def _speak(self, kind: Literal["thinking", "reasoning"], text: str) -> None:
        match self._unwritten:
            case _ if not text:
                return
            case [*_, Delta() as unsent] if (
                unsent.type == kind and not self._void and len(unsent.content) < _MAX_DELTA_CHARS
            ):
                self._unwritten[-1] = unsent.model_copy(update={"content": unsent.content + text})
            case _:
                self.add(Delta(**self.speaker, type=kind, content=text))

    def _next_attempt(self) -> AgentStart:
        self.attempt += 1
        return AgentStart(**self.speaker, attempt=self.attempt)

    async def _append(self, event: Event) -> None:
        await self._append_all([event])

    async def _append_all(self, events: Sequence[Event]) -> None:
        chain = self._subject("*")
        writes = [
            Write(subjects.of(e), e.model_dump_json().encode(), None if i else self.last, chain)
            for i, e in enumerate(events)
        ]
        if seq := await self._log.append_together(writes):
            self.last = seq
            return
        for subject, data, *_ in writes:
            if not (seq := await self._log.append_retrying(subject, data, self.last, chain)):
                raise Fenced
            self.last = seq

    async def _latest(self, step: subjects.Step) -> Event | None:
        entry = await self._log.last(self._subject(step))
        return EVENT.validate_json(entry.data) if entry else None

    def _subject(self, step: subjects.Step) -> str:
        speaker = self.speaker
        return subjects.seat(speaker["case_id"], speaker["seat"], speaker["round"], step)


def _is_too_large(event: Event) -> bool:
    """For one NATS message, at four bytes a character."""
    return len(event.model_dump_json()) > _MAX_REPORT_CHARS

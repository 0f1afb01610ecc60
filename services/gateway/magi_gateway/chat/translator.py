"""From a case's events to the chunks of one assistant message. Pure.

A client sends nothing while a response is open. So what it must answer is put to it only when
every seat is at rest, and that ends the response. The next one folds the same events again.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, assert_never

from magi_gateway.chat.calls import ToolCallParts
from magi_gateway.chat.chunks import Chunk, data, speaker_of
from magi_gateway.chat.messages import ToolPart
from magi_gateway.chat.text_parts import TextParts
from magi_shared.contract import events
from magi_shared.contract.events import Event, ToolEvent
from magi_shared.contract.result import Result

_RUNNING_TOTALS = ("todos", "progress", "cost")


class Ask(NamedTuple):
    """Something that a client can answer."""

    id: str
    kind: Literal["approval", "browser", "question"]
    call: ToolCallParts


class Translator:
    def __init__(self, held: Mapping[str, ToolPart]) -> None:
        """`held` is the tool parts that the client has from earlier responses."""
        self.cursor = 0
        self.result: Result | None = None
        self.asked: dict[str, Ask] = {}
        self._held = held
        self._text_parts = TextParts()
        self._calls: dict[tuple[object, ...], ToolCallParts] = {}
        self._ids: Counter[str] = Counter()
        self._working: set[str] = set()
        self._waits: dict[str, tuple[str, ...]] = {}
        self._replied: set[str] = set()
        self._step_is_spent = False

    @property
    def awaited(self) -> list[str]:
        """The ids that the case waits for, if it can do nothing else."""
        ids = [id for ids in self._waits.values() for id in ids]
        moving = self._working or self.result or self._replied.intersection(ids)
        return [] if moving else ids

    @property
    def asks(self) -> list[Ask]:
        return [self.asked[id] for id in self.awaited if id in self.asked]

    def hear(self, event: Event | None) -> list[Chunk]:
        """None is an event of a later release, which counts and says nothing."""
        self.cursor += 1
        return list(self._translate(event)) if event else []

    def hand_over(self, asks: list[Ask]) -> list[Chunk]:
        """What ends a response that waits for the client."""
        chunks: list[Chunk] = []
        for call in self._calls.values():
            match next((ask for ask in asks if ask.call is call), None):
                case Ask(id, "approval"):
                    chunks += call.ask_approval(id)
                case Ask():
                    chunks += call.ask_output()
                case None:
                    chunks += call.hold_up()
        return [*chunks, {"type": "finish-step"}, self._finish("tool-calls", "waiting")]

    def _translate(self, event: Event) -> Iterator[Chunk]:
        speech = self._text_parts
        match event:
            case events.CaseOpened():
                self._working = {seat.name for seat in event.seats}
                yield {"type": "start-step"}
            case events.Handoff():
                self._working.add(event.seat)
            case events.AgentStart():
                yield from speech.void(event.seat)
            case events.Delta():
                yield from self._turn_step()
                kind: Literal["text", "reasoning"]
                kind = "text" if event.type == "thinking" else "reasoning"
                yield from speech.say(event, kind, event.content)
            case ToolEvent():
                yield from speech.pause(event.seat)
                yield from self._tool(event)
            case events.ApprovalResponse() | events.InputResponse():
                yield from self._reply(event)
            case events.Report():
                yield from self._report(event)
            case events.Waiting() | events.Resumed():
                yield from self._pause(event)
            case events.Verdict() | events.Response() | events.NoResponse():
                yield from self._answer(event)
            case events.Ruled():
                yield data("ruling", event.data)
            case events.CaseClosed():
                yield from self._close(event.data)
            case (
                events.AgentComplete()
                | events.ReadingPrompt()
                | events.Steer()
                | events.Signature()
            ):
                pass
            case _:
                assert_never(event)

    def _tool(self, event: ToolEvent) -> Iterator[Chunk]:
        key = event.seat, event.round, event.subagent_id, event.tool_use_id
        if isinstance(event, events.ToolUse) and key not in self._calls:
            yield from self._turn_step()
            id = self._unique(event.tool_use_id)
            self._calls[key] = ToolCallParts(id, event, self._held.get(id))
            yield from self._calls[key].begin()
        if not (call := self._calls.get(key)):
            return
        match event:
            case events.ToolStream():
                yield from call.progress(event.data)
            case events.ApprovalRequest():
                self.asked[event.approval_id] = Ask(event.approval_id, "approval", call)
            case events.InputRequest(input_id=id, source="browser" | "question" as source):
                self.asked[id] = Ask(id, source, call)
                if source == "question":
                    about = {"input_id": id, "toolCallId": call.id, "content": event.content}
                    yield data("question", speaker_of(event) | about, id)
            case events.ToolOutput():
                del self._calls[key]
                self._step_is_spent = True
                yield from call.end(event)

    def _unique(self, tool_use_id: str) -> str:
        """Two seats' models may choose the same id."""
        self._ids[tool_use_id] += 1
        count = self._ids[tool_use_id]
        return tool_use_id if count == 1 else f"{tool_use_id}~{count}"

    def _turn_step(self) -> Iterator[Chunk]:
        """Never while a call is open: the SDK looks for its part in the last step alone."""
        if self._step_is_spent and not self._calls:
            self._step_is_spent = False
            # In v6, `finish-step` forgets the parts of those who are still speaking.
            if self._text_parts.quiet:
                yield {"type": "finish-step"}
            yield {"type": "start-step"}

    def _reply(self, reply: events.Reply) -> Iterator[Chunk]:
        id = reply.approval_id if isinstance(reply, events.ApprovalResponse) else reply.input_id
        self._replied.add(id)
        ask = self.asked.get(id)
        if isinstance(reply, events.ApprovalResponse):
            said = reply.model_dump(include={"approval_id", "approved", "reason", "by"})
            call_id = ask.call.id if ask else reply.tool_use_id
            yield data("approval", said | {"toolCallId": call_id}, id)
        elif ask:
            ask.call.reply = reply

    def _report(self, report: events.Report) -> Iterator[Chunk]:
        if report.type != "cost":
            yield from self._text_parts.pause(report.seat)
        about = speaker_of(report) | {"subagent_id": report.subagent_id, "value": report.data}
        id = f"{report.seat}.{report.subagent_id}" if report.subagent_id else report.seat
        yield data(report.type, about, id if report.type in _RUNNING_TOTALS else None)

    def _pause(self, pause: events.Waiting | events.Resumed) -> Iterator[Chunk]:
        if pause.seat and isinstance(pause, events.Waiting):
            self._working.discard(pause.seat)
            self._waits[pause.seat] = pause.ids
            yield from self._text_parts.pause(pause.seat)
        elif pause.seat:
            self._working.add(pause.seat)
            self._waits.pop(pause.seat, None)
        about = {"persona": pause.agent, "reason": pause.reason, "url": pause.url}
        yield data("waiting", about | {"over": pause.type == "resumed"}, pause.seat or "case")

    def _answer(self, answer: events.Answer) -> Iterator[Chunk]:
        self._working.discard(answer.seat)
        self._waits.pop(answer.seat, None)
        for key, call in list(self._calls.items()):
            if call.use.seat == answer.seat:
                yield from self._calls.pop(key).fail("Its agent stopped before it had a result")
        if isinstance(answer, events.Response):
            yield from self._text_parts.conclude(answer, answer.content)
        yield from self._text_parts.pause(answer.seat)
        if isinstance(answer, events.Verdict):
            yield data("vote", speaker_of(answer) | answer.data.model_dump())
        elif isinstance(answer, events.NoResponse):
            yield data("error", speaker_of(answer) | answer.error.model_dump())

    def _close(self, result: Result) -> Iterator[Chunk]:
        self.result = result
        yield from self._text_parts.pause()
        for call in self._calls.values():
            yield from call.fail(f"The case was {result.status} before this had a result")
        yield data("result", result)
        yield {"type": "finish-step"}
        if result.status == "cancelled":
            yield {"type": "abort", "reason": "The case was cancelled"}
        reason = {"completed": "stop", "cancelled": "other"}.get(result.status, "error")
        yield self._finish(reason, result.status)
        if reason == "error":
            # Last, since a client reads nothing after it.
            cause = result.error.message if result.error else "The case failed"
            yield {"type": "error", "errorText": cause}

    def _finish(self, reason: str, status: str) -> Chunk:
        place = {"cursor": self.cursor, "status": status}
        return {"type": "finish", "finishReason": reason, "messageMetadata": {"magi": place}}

"""One line of work, an agent's or a sub-agent's, as far as it has come. Pure."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel

from magi_shared.models.vocabulary import Json, Message, ToolResult

_UNFINISHED = "The snapshot was taken before this call had finished."


class Thread(BaseModel):
    """Checkpoints store this, so a field may be added but never renamed."""

    version: Literal[1] = 1
    messages: list[Message] = []
    results: dict[str, ToolResult] = {}
    """For the calls of the last message, as they come in."""
    told: list[str] = []
    """What the model is to hear before its next step."""
    state: dict[str, Json] = {}
    step: int = 0
    context_tokens: int = 0
    unfinished: bool = False
    frame: str = ""
    """A hash of the system prompt and the tools, to which signed thinking is bound."""
    mark: int = 0
    """The seat's last event before this step's tool events."""

    @property
    def answer(self) -> str | None:
        last = self.messages[-1]
        ended = last.role == "assistant" and not (last.calls or self.told or self.unfinished)
        return last.content if ended else None

    def as_it_is(self) -> "Thread":
        """A copy that later steps leave alone."""
        return self.model_copy(update={name: copy(value) for name, value in self})

    def beyond(self, saved: "Thread") -> "Thread | None":
        """What `saved` must be extended with to become this. None if the history was rewritten."""
        kept = len(saved.messages)
        if not kept or self.messages[:kept] != saved.messages or set(saved.state) - set(self.state):
            return None
        known = saved.results if len(self.messages) == kept else {}
        news = {
            "messages": self.messages[kept:],
            "results": {id: result for id, result in self.results.items() if id not in known},
            "state": {k: v for k, v in self.state.items() if saved.state.get(k) != v},
        }
        return self.model_copy(update=news)

    def extend(self, more: "Thread") -> "Thread":
        self.messages += more.messages
        results = more.results if more.messages else self.results | more.results
        whole = {"messages": self.messages, "results": results, "state": self.state | more.state}
        return more.model_copy(update=whole)

    def close_calls(self) -> None:
        results = (
            self.results.get(call.id) or ToolResult(call.id, _UNFINISHED, is_error=True)
            for call in self.messages[-1].calls
        )
        self.messages.append(Message("user", "", results=tuple(results)))
        self.results = {}

    def adopt(self, messages: Sequence[Message], frame: str) -> None:
        """Take `messages` as the history. Any change but an addition voids signed thinking."""
        grown = frame == self.frame and list(messages[: len(self.messages)]) == self.messages
        self.messages = [m if grown or not m.native else replace(m, native=()) for m in messages]
        self.frame = frame

    def hear(self) -> None:
        if self.told and not self.unfinished:
            self.messages.append(Message("user", "\n\n".join(self.told)))
            self.told = []

"""A stream of chat completion chunks, read into words and tool calls. Pure."""

import json
from dataclasses import dataclass, field

from magi_shared.models.openai_request import spelt
from magi_shared.models.prices import Tokens
from magi_shared.models.tool_calls import new_id, read_call
from magi_shared.models.vocabulary import Json, Reasoning, Text, Turn


@dataclass
class _Draft:
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)


class Answer:
    def __init__(self, tokens: Tokens) -> None:
        self.finish: str | None = None
        self.refusal = ""
        self.error: tuple[int, Json] | None = None
        self._tokens = tokens
        self._thoughts: dict[str, list[str]] = {}
        self._drafts: list[_Draft] = []
        self._at_index: dict[int | None, _Draft] = {}

    def read(self, chunk: Json) -> list[Text | Reasoning]:
        """A chunk with no words in it gives empty text, as a sign of life."""
        if error := chunk.get("error"):
            # Some servers give the status that an error in mid-stream stands for as its code.
            code = str(error.get("code")) if isinstance(error, dict) else ""
            code = code.replace("rate_limit_exceeded", "429")
            self.error = int(code) if code.isdecimal() else 500, chunk
        if usage := chunk.get("usage"):
            self._count(usage)
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self.finish = choice.get("finish_reason") or self.finish
        self.refusal += delta.get("refusal") or ""
        for part in delta.get("tool_calls") or ():
            self._add(part)
        text = Text(delta.get("content") or "")
        for name in ("reasoning_content", "reasoning"):
            if thought := delta.get(name):
                self._thoughts.setdefault(name, []).append(thought)
                return [Reasoning(thought), text]
        return [text]

    @property
    def calls_tools(self) -> bool:
        return bool(self._drafts)

    def turn(self) -> Turn:
        """The ids are ours, since servers leave them out or count from 0 in every answer."""
        last = self._drafts[-1] if self.finish == "length" else None
        calls = tuple(
            read_call(new_id(), d.name or "unnamed", "".join(d.arguments), cut_off=d is last)
            for d in self._drafts
        )
        # Some models must be handed back the thinking behind a call, or Gemini's signature of it.
        own: Json = {name: "".join(pieces) for name, pieces in self._thoughts.items() if calls}
        if any(draft.extra for draft in self._drafts):
            pairs = zip(calls, self._drafts, strict=True)
            own["tool_calls"] = [spelt(call) | draft.extra for call, draft in pairs]
        return Turn(calls, ({"role": "assistant", **own},) if own else ())

    def _add(self, part: Json) -> None:
        index, id, function = part.get("index"), part.get("id"), part.get("function") or {}
        name, arguments = function.get("name"), function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        draft = self._at_index.get(index)
        if draft is None or (name and draft.name and _is_another(draft, id, name)):
            draft = self._at_index[index] = _Draft(id)
            self._drafts.append(draft)
        draft.name = draft.name or str(name or "")
        draft.arguments.append(arguments)
        if extra := part.get("extra_content"):
            draft.extra = {"extra_content": extra}

    def _count(self, usage: Json) -> None:
        details = usage.get("prompt_tokens_details") or {}
        self._tokens.input = int(usage.get("prompt_tokens") or 0)
        self._tokens.output = int(usage.get("completion_tokens") or 0)
        self._tokens.cache_read = int(details.get("cached_tokens") or 0)


def _is_another(draft: _Draft, id: str | None, name: str) -> bool:
    """Some servers give all calls one index, and some repeat a call's name in each of its parts."""
    if name != draft.name or (id and draft.id and id != draft.id):
        return True
    so_far = "".join(draft.arguments)
    return so_far.rstrip().endswith("}") and not read_call("", name, so_far).fault

"""A stream of chat completion chunks, read into words and tool calls. Pure."""

import json
from dataclasses import dataclass, field
from itertools import accumulate

from magi_shared.models.openai_request import spelt
from magi_shared.models.prices import Tokens
from magi_shared.models.sse import DONE, rejoined
from magi_shared.models.tool_calls import new_id, read_call
from magi_shared.models.vocabulary import Json, Piece, PromptRead, Reasoning, ReplyEnd, Text


@dataclass
class _Draft:
    id: str | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        so_far = "".join(self.arguments)
        return so_far.rstrip().endswith("}") and not read_call("", "", so_far).fault


class ChatAnswer:
    def __init__(self, tokens: Tokens) -> None:
        self.finish: str | None = None
        self.done = False
        """The server has said that the stream is complete."""
        self.refusal = ""
        self.error: tuple[int, Json] | None = None
        self._tokens = tokens
        self._thoughts: dict[str, list[str]] = {}
        self._details: list[Json] = []
        self._drafts: list[_Draft] = []
        self._at_index: dict[int | None, _Draft] = {}

    def read(self, chunk: Json) -> list[Piece]:
        """A chunk with no words in it gives empty text, as a sign of life."""
        self.done = self.done or chunk is DONE
        if error := chunk.get("error"):
            self.error = status_of(error), chunk
        if usage := chunk.get("usage"):
            self._count(usage)
        if read := chunk.get("prompt_progress"):
            return [PromptRead(int(read["processed"]), int(read["total"]))]
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self.finish = choice.get("finish_reason") or self.finish
        self.refusal += delta.get("refusal") or ""
        for part in delta.get("tool_calls") or ():
            self._add(part)
        for detail in delta.get("reasoning_details") or ():
            self._keep(detail)
        words = _words(delta.get("content") or "")
        for name in ("reasoning_content", "reasoning"):
            if thought := delta.get(name):
                self._thoughts.setdefault(name, []).append(thought)
                return [Reasoning(thought), *words]
        return words

    @property
    def calls_tools(self) -> bool:
        return bool(self._drafts)

    def end(self) -> ReplyEnd:
        """The ids are ours, since servers leave them out or count from 0 in every answer."""
        last = self._drafts[-1] if self.finish == "length" else None
        names = accumulate([draft.name for draft in self._drafts], _or_the_one_before)
        calls = tuple(
            read_call(new_id(), name or "unnamed", "".join(d.arguments), cut_off=d is last)
            for name, d in zip(names, self._drafts, strict=True)
        )
        # Some models must be handed back the thinking behind a call, or Gemini's signature of it.
        own: Json = {k: rejoined("".join(said)) for k, said in self._thoughts.items() if calls}
        if self._details:
            own["reasoning_details"] = [
                {k: rejoined(v) if isinstance(v, str) else v for k, v in detail.items()}
                for detail in self._details
            ]
        if any(draft.extra for draft in self._drafts):
            pairs = zip(calls, self._drafts, strict=True)
            own["tool_calls"] = [spelt(call) | draft.extra for call, draft in pairs]
        return ReplyEnd(calls, ({"role": "assistant", **own},) if own else ())

    def _add(self, part: Json) -> None:
        index, id, function = part.get("index"), part.get("id"), part.get("function") or {}
        name, arguments = function.get("name"), function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        draft = self._at_index.get(index)
        if draft is None or _is_another(draft, id, name, arguments):
            draft = self._at_index[index] = _Draft(id)
            self._drafts.append(draft)
        draft.name = draft.name or str(name or "")
        draft.arguments.append(arguments)
        if extra := part.get("extra_content"):
            draft.extra = {"extra_content": extra}

    def _keep(self, detail: Json) -> None:
        """OpenRouter streams a block of reasoning in fragments, and wants it back whole."""
        last, words = self._details[-1] if self._details else {}, ("text", "summary")
        same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
        if not (last and same) or "data" in detail:
            self._details.append(dict(detail))
            return
        for name, value in detail.items():
            if value:
                last[name] = (last.get(name) or "") + value if name in words else value

    def _count(self, usage: Json) -> None:
        details, tokens = usage.get("prompt_tokens_details") or {}, self._tokens
        tokens.input = int(usage.get("prompt_tokens") or 0)
        # Gemini counts its thinking only in the total.
        beyond_input = int(usage.get("total_tokens") or 0) - tokens.input
        tokens.output = max(int(usage.get("completion_tokens") or 0), beyond_input)
        tokens.cache_read = int(details.get("cached_tokens") or 0)
        tokens.cache_write = int((usage | details).get("cache_write_tokens") or 0)


def status_of(error: object) -> int:
    """Some servers give the status that an error in mid-stream stands for as its code."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    code = code.replace("rate_limit_exceeded", "429")
    return int(code) if code.isdecimal() else 500


def _words(content: str | list[Json | str]) -> list[Piece]:
    """Mistral sends a list of parts, with its thinking among them."""
    if not isinstance(content, list):
        return [Text(content)]
    return [
        Reasoning(_text(part["thinking"]))
        if isinstance(part, dict) and "thinking" in part
        else Text(_text(part))
        for part in content
    ]


def _text(part: str | Json | list[Json]) -> str:
    if isinstance(part, list):
        return "".join(map(_text, part))
    return part if isinstance(part, str) else part.get("text") or ""


def _or_the_one_before(before: str, name: str) -> str:
    """A call that came with no name is another of the same tool."""
    return name or before


def _is_another(draft: _Draft, id: str | None, name: str | None, arguments: str) -> bool:
    """Some servers give all calls one index, and some repeat a call's name in each of its parts."""
    if not (name and draft.name):
        return arguments.lstrip().startswith("{") and draft.is_whole
    return name != draft.name or bool(id and draft.id and id != draft.id) or draft.is_whole

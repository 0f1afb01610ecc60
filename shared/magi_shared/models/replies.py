"""Finding the answer in what a model wrote. Nothing is ever read out of prose. Pure."""

import re
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from magi_shared.contract.errors import explain
from magi_shared.models.vocabulary import Reasoning, Text

Form = TypeVar("Form", bound=BaseModel)

_OPEN, _CLOSE = "<think>", "</think>"
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(?:json)?\s*", re.I)


class BadForm(ValueError):
    """Its words tell the model what was wrong."""


def unfenced(reply: str) -> str:
    """A reply, whole or not yet, without a code fence that is all round it."""
    if not (fence := _FENCE.match(reply)):
        return reply.strip()
    return reply[fence.end() :].rstrip().removesuffix(fence[1]).rstrip()


def filled(form: type[Form], reply: str) -> Form:
    """The reply must be one JSON object, and nothing else."""
    text = unfenced(reply)
    try:
        return form.model_validate_json(text)
    except ValidationError as error:
        raise BadForm(_fault(text, error)) from None


def _fault(text: str, error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] != "json_invalid":
        return explain(error)
    if "{" not in text:
        return "it has no JSON object" if text else "it is empty"
    if not text.startswith("{"):
        return "there is text before the JSON object"
    if "trailing characters" in first["msg"]:
        return "there is a second object or other text after the JSON object"
    return explain(error)


class LeadingThought:
    """Tells a `<think>` block at the start of a reply from the answer, as the reply streams in."""

    def __init__(self) -> None:
        self._held = ""
        self._awaited: str | None = _OPEN

    def split(self, text: str) -> list[Text | Reasoning]:
        if self._awaited is None:
            return [Text(text)]
        text, self._held = self._held + text, ""
        if self._awaited == _CLOSE:
            return self._within(text)
        start = text.lstrip()
        if start.startswith(_OPEN):
            self._awaited = _CLOSE
            return self._within(start.removeprefix(_OPEN))
        if _OPEN.startswith(start):
            self._held = start
            return []
        self._awaited = None
        return [Text(text)]

    def rest(self) -> Text | Reasoning:
        return Reasoning(self._held) if self._awaited == _CLOSE else Text(self._held)

    def _within(self, text: str) -> list[Text | Reasoning]:
        thought, closed, answer = text.partition(_CLOSE)
        if closed:
            self._awaited = None
            return [Reasoning(thought), Text(answer.lstrip())]
        # It may end in the first letters of the closing tag.
        safe = max(len(text) - len(_CLOSE) + 1, 0)
        self._held = text[safe:]
        return [Reasoning(text[:safe])]

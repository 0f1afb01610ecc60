"""Having a model say what an input is for."""

import asyncio
import random
from collections.abc import Mapping
from contextlib import aclosing
from importlib.resources import files
from typing import Annotated

from pydantic import Field, ValidationError

from magi_gatekeeper.routing import tiny
from magi_gatekeeper.routing.reading import Reading
from magi_shared import telemetry
from magi_shared.contract.base import Frozen
from magi_shared.contract.drafts import Entities, Keyword
from magi_shared.contract.errors import Problem, explain, quote
from magi_shared.contract.inbox import UNCLEAR, Intent
from magi_shared.contract.model_spec import ModelSpec, canonical
from magi_shared.contract.result import Usage
from magi_shared.models.local import LocalModel
from magi_shared.models.material import fenced
from magi_shared.models.providers import open_model
from magi_shared.models.vocabulary import Call, Json, Message, Model, ModelFailure, Text
from magi_shared.settings import Settings

_READ_CHARS = 8000
_SUMMARY_CHARS = 1000
_LOCAL_PATIENCE_S = 600
"""It may be busy with votes, or with other inputs."""


class Sorting(Frozen):
    summary: str
    entities: Entities
    intent: Annotated[str, Keyword]
    confidence: float = Field(ge=0, le=1)


class Classifier:
    """Its model is opened by the first input, so the other modes never pay for it."""

    def __init__(self, settings: Settings) -> None:
        chosen = settings.routing_model or settings.chosen_model()
        self.name, self.falls_back = chosen or canonical("local"), not chosen
        self._settings, self._spec = settings, ModelSpec.parse(self.name)
        self._model: Model = open_model(
            self._spec, base_url=None, api_key=None, on_progress=lambda *_: None
        )

    async def aclose(self) -> None:
        await self._model.aclose()

    async def read(self, text: str, table: Mapping[str, Intent]) -> Reading:
        """A failure is a reading too: one with no intent, and a cause."""
        spent: list[Usage] = []
        local = self._spec.provider == "local"
        patience_s = _LOCAL_PATIENCE_S if local else 2 * self._settings.silence_s
        try:
            await self._model.prepare()
            async with asyncio.timeout(patience_s):
                if isinstance(self._model, LocalModel) and self._model.tiny:
                    reading = await tiny.read(self._model, text, table)
                    spent.append(reading.usage)
                else:
                    sorting = await self._persistently(_call(text, table), spent)
                    reading = self._reading(sorting, table)
        except ModelFailure as failure:
            reading = Reading(cause=failure.problem)
        except TimeoutError:
            message = f"{self.name} did not classify it within {patience_s:g} s"
            reading = Reading(cause=Problem(code="timeout", message=message))
        telemetry.MODEL_CALLS.labels(self.name, reading.cause.code if reading.cause else "ok").inc()
        return reading.model_copy(update={"usage": sum(spent, Usage())})

    def _reading(self, sorting: Sorting, table: Mapping[str, Intent]) -> Reading:
        if sorting.intent not in (*table, UNCLEAR):
            message = f"{self.name} chose {quote(sorting.intent)}, which is not an intent"
            raise ModelFailure("invalid_output", message)
        clear = sorting.intent != UNCLEAR
        return Reading(
            intent=sorting.intent if clear else None,
            confidence=sorting.confidence if clear else None,
            sure=clear and sorting.confidence >= self._settings.routing_confidence,
            summary=sorting.summary[:_SUMMARY_CHARS],
            entities=sorting.entities,
        )

    async def _persistently(self, call: Call, spent: list[Usage]) -> Sorting:
        for tries_made in range(self._settings.model_tries - 1):
            try:
                return await self._try(call, spent)
            except ModelFailure as failure:
                if not failure.transient:
                    raise
                backoff = self._settings.backoff_s * 2**tries_made * random.uniform(0.5, 1.5)
                pause = (failure.retry_after_s or 0) + backoff
                if pause > self._settings.silence_s:
                    raise
                await asyncio.sleep(pause)
        return await self._try(call, spent)

    async def _try(self, call: Call, spent: list[Usage]) -> Sorting:
        answer = []
        async with aclosing(self._model.stream(call)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, Text):
                    answer.append(chunk.content)
                elif isinstance(chunk, Usage):
                    spent.append(chunk)
        try:
            return Sorting.model_validate_json("".join(answer))
        except ValidationError as error:
            message = f"{self.name} did not fill in the form: {explain(error)}"
            raise ModelFailure("invalid_output", message) from None


def _call(text: str, table: Mapping[str, Intent]) -> Call:
    intents = "\n".join(f"- {name}: {each.description}" for name, each in table.items())
    prompt = files(__package__).joinpath("prompt.txt").read_text("utf-8").strip()
    # In a long paste, what the sender wants done is at one end or the other.
    half = _READ_CHARS // 2
    shown = text if len(text) <= _READ_CHARS else f"{text[:half]}\n[…]\n{text[-half:]}"
    return Call(
        prompt.format(intents=intents),
        (Message("user", fenced("input", shown)),),
        schema=_schema([*table, UNCLEAR]),
        max_tokens=1000,
    )


def _schema(intents: list[str]) -> Json:
    def filled(fields: Json) -> Json:
        closed = {"required": list(fields), "additionalProperties": False}
        return {"type": "object", "properties": fields} | closed

    if_named = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    return filled(
        {
            "summary": {"type": "string"},
            "entities": filled(dict.fromkeys(Entities.model_fields, if_named)),
            "intent": {"type": "string", "enum": intents},
            "confidence": {"type": "number"},
        }
    )

"""Having a model say what an input is for."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from importlib.resources import files
from typing import Annotated

from pydantic import Field

from magi_gatekeeper.routing import tiny
from magi_gatekeeper.routing.classification import Classification
from magi_shared.contract.base import Frozen, now
from magi_shared.contract.drafts import Entities, Keyword
from magi_shared.contract.errors import Problem, quote
from magi_shared.contract.inbox import UNCLEAR, Intent
from magi_shared.contract.model_spec import ModelSpec, canonical
from magi_shared.models.clock import Clock
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.local.model import LocalModel
from magi_shared.models.material import fenced
from magi_shared.models.metering import Meter, Pay
from magi_shared.models.model_caller import ModelCaller, RetryPolicy
from magi_shared.models.output_sink import SilentSink
from magi_shared.models.pacer import Pacers
from magi_shared.models.providers import open_model
from magi_shared.models.replies import BadForm, filled
from magi_shared.models.vocabulary import Call, Json, Message, ModelFailure
from magi_shared.settings import Settings

_READ_CHARS = 8000
_SUMMARY_CHARS = 1000
_PATIENCE_S, _SLOW_PATIENCE_S = 120, 900
"""After this, a person is asked where the input should go."""


class ClassifierAnswer(Frozen):
    summary: str
    entities: Entities
    intent: Annotated[str, Keyword]
    confidence: float = Field(ge=0, le=1)


class Classifier:
    """Its model is opened by the first input, so the other modes never pay for it."""

    def __init__(self, settings: Settings, pacers: Pacers) -> None:
        chosen = settings.routing_model or settings.chosen_model()
        self.name, self.falls_back = chosen or canonical("local"), not chosen
        self._settings = settings
        spec, options = ModelSpec.parse(self.name), settings.options_for(self.name)
        self._endpoint = Endpoint.find(spec, options=options)
        self._model, self._pacer = open_model(self._endpoint), pacers.of(self._endpoint)

    async def aclose(self) -> None:
        await self._model.aclose()

    async def read(
        self, text: str, table: Mapping[str, Intent], pay: Pay | None = None
    ) -> Classification:
        """A failure is a reading too: one with no intent, and a cause."""
        sink, patience_s = SilentSink(), _SLOW_PATIENCE_S if self._endpoint.slow else _PATIENCE_S
        try:
            await self._model.prepare()
            async with asyncio.timeout(patience_s):
                if isinstance(self._model, LocalModel) and self._model.tiny:
                    return await tiny.read(self._model, text, table)
                clock = Clock(now() + timedelta(seconds=patience_s))
                retries = RetryPolicy.for_model(self._endpoint, self._settings, clock)
                meter = Meter(self._endpoint, pay) if pay else None
                caller = ModelCaller(self._model, self.name, self._pacer, retries, sink, meter)
                classification = await caller.fill(
                    _call(text, table), partial(self._classification, table)
                )
        except ModelFailure as failure:
            classification = Classification(cause=failure.problem)
        except TimeoutError:
            message = f"{self.name} did not classify it within {patience_s:g} s"
            classification = Classification(cause=Problem(code="timeout", message=message))
        return classification.model_copy(update={"usage": sink.usage})

    def _classification(self, table: Mapping[str, Intent], answer: str) -> Classification:
        form = filled(ClassifierAnswer, answer)
        if form.intent not in (*table, UNCLEAR):
            raise BadForm(f"{quote(form.intent)} is not an intent")
        clear = form.intent != UNCLEAR
        return Classification(
            intent=form.intent if clear else None,
            confidence=form.confidence if clear else None,
            sure=clear and form.confidence >= self._settings.routing_confidence,
            summary=form.summary[:_SUMMARY_CHARS],
            entities=form.entities,
        )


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
    def object_of(fields: Json) -> Json:
        closed = {"required": list(fields), "additionalProperties": False}
        return {"type": "object", "properties": fields} | closed

    if_named = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    return object_of(
        {
            "summary": {"type": "string"},
            "entities": object_of(dict.fromkeys(Entities.model_fields, if_named)),
            "intent": {"type": "string", "enum": intents},
            "confidence": {"type": "number"},
        }
    )

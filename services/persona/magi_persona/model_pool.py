"""The models that this process keeps ready, and which agent runs on which."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import structlog

from magi_persona.config.agent import Agent
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.clock import Clock
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.local.model import LocalModel
from magi_shared.models.metering import Meter, Pay
from magi_shared.models.model_caller import ModelCaller, RetryPolicy
from magi_shared.models.output_sink import OutputSink
from magi_shared.models.pacer import Pacer, Pacers
from magi_shared.models.providers import open_model
from magi_shared.models.vocabulary import Model, ModelFailure
from magi_shared.settings import Settings
from magi_shared.stores.agent_registry import HEARTBEAT_S, AgentRegistry, Card

_PROGRESS_S = 0.2


class PooledModel:
    """One model, shared by every agent that reaches it in the same way."""

    def __init__(self, endpoint: Endpoint, pacer: Pacer, changed: asyncio.Event) -> None:
        self.name, self.endpoint = str(endpoint.spec), endpoint
        self.local = endpoint.spec.provider == "local"
        self.model: Model = open_model(endpoint, self._progress)
        self._pacer = pacer
        self.status: dict[str, object] = {"state": "loading" if self.local else "ready"}
        self._changed = changed

    @property
    def tiny(self) -> LocalModel | None:
        """The model, if it is prepared and too small to fill in a ballot."""
        return self.model if isinstance(self.model, LocalModel) and self.model.tiny else None

    @property
    def window(self) -> int | None:
        return self.model.window

    def caller(
        self, settings: Settings, clock: Clock, sink: OutputSink, pay: Pay | None = None
    ) -> ModelCaller:
        retries = RetryPolicy.for_model(self.endpoint, settings, clock)
        meter = Meter(self.endpoint, pay) if pay else None
        return ModelCaller(self.model, self.name, self._pacer, retries, sink, meter)

    async def prepare(self) -> None:
        try:
            await self.model.prepare()
        except ModelFailure as failure:
            self._report(state="failed", detail=failure.problem.message)
            raise
        self._report(state="ready")

    def _progress(self, label: str, done: int, total: int | None) -> None:
        self._report(state="loading", detail=label, progress=done / total if total else None)

    def _report(self, **status: object) -> None:
        if status != self.status:
            self.status = status
            self._changed.set()


@dataclass(frozen=True)
class _Place:
    spec: ModelSpec
    base_url: str | None = None
    api_key_env: str | None = None


class ModelPool:
    def __init__(
        self, agents: Sequence[Agent], settings: Settings, registry: AgentRegistry, pacers: Pacers
    ) -> None:
        self._agents, self._settings, self._registry, self._pacers = (
            agents,
            settings,
            registry,
            pacers,
        )
        self._allowed = {agent.name: agent.allowed_models(settings) for agent in agents}
        self._changed = asyncio.Event()
        self._models: dict[_Place, PooledModel] = {}
        for agent in agents:
            for model in self._allowed[agent.name]:
                self.get(agent, model)

    def get(self, agent: Agent, model: str | None = None) -> PooledModel:
        own = ModelSpec.parse(self._allowed[agent.name][0])
        spec = ModelSpec.parse(model) if model else own
        place = _Place(spec)
        if spec.provider == own.provider != "local":
            place = _Place(spec, agent.base_url, agent.api_key_env)
        if place not in self._models:
            # An unset variable must not fall back to another provider's key.
            key = None if place.api_key_env is None else os.environ.get(place.api_key_env, "")
            options = self._settings.options_for(str(spec))
            endpoint = Endpoint.find(spec, place.base_url, key, options)
            self._models[place] = PooledModel(endpoint, self._pacers.of(endpoint), self._changed)
        return self._models[place]

    async def prepare(self, *, local: bool) -> None:
        """A model that fails here is tried again for each case."""
        for pooled in [pooled for pooled in self._models.values() if pooled.local == local]:
            try:
                await pooled.prepare()
            except ModelFailure as failure:
                structlog.get_logger().error(
                    "model unusable", model=pooled.name, cause=str(failure)
                )

    async def register(self) -> None:
        self._changed.clear()
        await asyncio.gather(
            *(self._registry.register(self._card(agent)) for agent in self._agents)
        )

    async def keep_registered(self) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_S):
                    await self._changed.wait()
            await self.register()

    async def aclose(self) -> None:
        await asyncio.gather(*(pooled.model.aclose() for pooled in self._models.values()))

    def _card(self, agent: Agent) -> Card:
        pooled_models = list(map(partial(self.get, agent), self._allowed[agent.name]))
        # Any of them may be chosen, so cases wait while any of them loads.
        shown = next((s for s in pooled_models if s.status["state"] == "loading"), pooled_models[0])
        about = {
            "name": agent.name,
            "title": agent.title,
            "role": agent.role,
            "role_description": agent.role_description.strip(),
            "model": pooled_models[0].name,
            "models": self._allowed[agent.name],
            "slow_models": [pooled.name for pooled in pooled_models if pooled.endpoint.slow],
            "sha256": agent.sha256,
            "intents": agent.intents,
            "fallback": agent.falls_back(self._settings),
        }
        return Card.model_validate(about | shown.status)

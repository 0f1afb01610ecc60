"""The models that the operator allows, as users see them."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.prices import traits


class AllowedModel(Frozen):
    id: str
    cost_tier: str | None = Field(description="free, low, medium or high; null if unknown")
    thinking: bool
    agents: list[str] = Field(description="The agents that may run on it")


class Catalogue(Frozen):
    models: list[AllowedModel]


def catalogue_of(allowed_by_agent: Mapping[str, Sequence[str]]) -> Catalogue:
    """The first call is slow, since it loads the table of prices."""
    users: dict[str, list[str]] = {}
    for agent, models in allowed_by_agent.items():
        for model in models:
            users.setdefault(model, []).append(agent)
    return Catalogue(models=[_described(model, agents) for model, agents in users.items()])


def _described(model: str, agents: list[str]) -> AllowedModel:
    known = traits(ModelSpec.parse(model))
    return AllowedModel(id=model, cost_tier=known.cost_tier, thinking=known.thinking, agents=agents)

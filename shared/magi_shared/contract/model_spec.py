"""How a model is named: `provider:id`."""

from dataclasses import dataclass
from typing import Annotated, Literal, cast, get_args

from pydantic import AfterValidator

from magi_shared.contract.errors import quote

Provider = Literal["anthropic", "bedrock", "vertex", "openai", "ollama", "local"]

DEFAULT_HOSTED = "anthropic:claude-sonnet-5-6"
DEFAULT_LOCAL_REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
CAPABLE_LOCAL_REPOSITORY = "ibm-granite/granite-3.3-2b-instruct"

_LOCAL_NAMES = {"": DEFAULT_LOCAL_REPOSITORY, "capable": CAPABLE_LOCAL_REPOSITORY}


@dataclass(frozen=True)
class ModelSpec:
    provider: Provider
    id: str

    @classmethod
    def parse(cls, text: str) -> "ModelSpec":
        provider, _, model_id = text.strip().partition(":")
        provider, model_id = provider.lower(), model_id.strip()
        if provider == "local":
            return cls("local", _LOCAL_NAMES.get(model_id.lower(), model_id))
        if provider not in get_args(Provider) or not model_id:
            raise ValueError(
                f"{quote(text)} is not a model: write anthropic:ID, bedrock:ID, vertex:ID, "
                "openai:ID, ollama:ID, local, local:capable, local:HUB/REPO or local:FILE.gguf"
            )
        return cls(cast(Provider, provider), model_id)

    def __str__(self) -> str:
        return f"{self.provider}:{self.id}"


def canonical(text: str) -> str:
    return str(ModelSpec.parse(text))


ModelName = Annotated[str, AfterValidator(canonical)]
"""A field that names a model, held in its one full spelling."""

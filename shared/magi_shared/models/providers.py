"""From a model's name to the thing that calls it."""

from collections.abc import Callable
from typing import assert_never

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.claude import Claude
from magi_shared.models.openai_compatible import OpenAICompatible
from magi_shared.models.vocabulary import Model


def open_model(
    spec: ModelSpec,
    *,
    base_url: str | None,
    api_key: str | None,
    on_progress: Callable[[str, int, int | None], None],
) -> Model:
    """Quick, with no I/O. Where the URL or the key is None, the provider's variables apply."""
    match spec.provider:
        case "anthropic" | "bedrock":
            return Claude(spec, base_url=base_url, api_key=api_key)
        case "openai" | "ollama":
            return OpenAICompatible(spec, base_url=base_url, api_key=api_key)
        case "local":
            from magi_shared.models.local import LocalModel

            return LocalModel.shared(spec, on_progress)
        case _:
            assert_never(spec.provider)

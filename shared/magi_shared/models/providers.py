"""From a model's name to the thing that calls it."""

from collections.abc import Callable
from typing import assert_never

from magi_shared.models.claude import Claude
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.openai_compatible import OpenAICompatible
from magi_shared.models.vocabulary import Model

OnProgress = Callable[[str, int, int | None], None]


def open_model(endpoint: Endpoint, on_progress: OnProgress = lambda *_: None) -> Model:
    """Quick, with no I/O. `on_progress` hears of a download."""
    match endpoint.spec.provider:
        case "anthropic" | "bedrock" | "vertex":
            return Claude(endpoint)
        case "openai" | "ollama":
            return OpenAICompatible(endpoint)
        case "local":
            from magi_shared.models.local.model import LocalModel

            return LocalModel.shared(endpoint.spec, on_progress, endpoint.options)
        case _:
            assert_never(endpoint.spec.provider)

"""One try at a call through MAGI's own clients, gathered up for a test to look at."""

from contextlib import aclosing
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from magi_shared.contract.model_options import ModelOptions
from magi_shared.contract.model_spec import ModelSpec
from magi_shared.contract.result import Usage
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.providers import open_model
from magi_shared.models.vocabulary import (
    Call,
    Chunk,
    Message,
    Model,
    ModelFailure,
    Reasoning,
    ReplyEnd,
    Retraction,
    Text,
)
from testbed.scripted_model.server import API_KEY

CLAUDE = "anthropic:claude-sonnet-5-6"
BEDROCK = "bedrock:global.anthropic.claude-sonnet-5-6"
VERTEX = "vertex:claude-sonnet-5-6"
OPENAI = "openai:gpt-6.1-sol"
OLLAMA = "ollama:qwen3"
QUESTION = Call("You are MELCHIOR.", (Message("user", "Ship it?"),))


@dataclass(frozen=True)
class Trial:
    chunks: list[Chunk]
    failure: ModelFailure | None

    @property
    def text(self) -> str:
        standing = takewhile(lambda c: not isinstance(c, Retraction), reversed(self.chunks))
        return "".join(c.content for c in reversed(list(standing)) if isinstance(c, Text))

    @property
    def reasoning(self) -> str:
        return "".join(c.content for c in self.chunks if isinstance(c, Reasoning))

    @property
    def end(self) -> ReplyEnd:
        (turn,) = (c for c in self.chunks if isinstance(c, ReplyEnd))
        return turn

    @property
    def message(self) -> Message:
        return Message("assistant", self.text, self.end.calls, native=self.end.native)

    @property
    def usage(self) -> Usage:
        (usage,) = (c for c in self.chunks if isinstance(c, Usage))
        assert usage is self.chunks[-1]
        return usage

    @property
    def code(self) -> str | None:
        return self.failure.problem.code if self.failure else None


def model_at(url: str | None, name: str, key: str | None = API_KEY, **options: Any) -> Model:
    spec = ModelSpec.parse(name)
    base_url = f"{url}/v1" if url and spec.provider == "openai" else url
    return open_model(Endpoint.find(spec, base_url, key, ModelOptions(**options)))


async def try_call(
    url: str | None, name: str, call: Call = QUESTION, key: str | None = API_KEY, **options: Any
) -> Trial:
    chunks: list[Chunk] = []
    async with aclosing(model_at(url, name, key, **options)) as model:
        try:
            async for chunk in model.stream(call):
                chunks.append(chunk)
        except ModelFailure as failure:
            return Trial(chunks, failure)
    return Trial(chunks, None)

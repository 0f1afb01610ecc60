"""What the operator says of one model, in MAGI_MODEL_OPTIONS."""

from typing import Annotated, Literal

from pydantic import Field

from magi_shared.contract.base import AnyCase, Strict


class ModelOptions(Strict):
    """None leaves it to MAGI, which goes by the model's name and address."""

    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)
    slow: bool | None = Field(None, description="It runs at the speed of a local processor")
    max_tokens: int | None = Field(None, ge=1, description="The most output that is asked for")

    # The rest are for servers that speak OpenAI's formats.
    api: Annotated[Literal["chat", "responses"], AnyCase] | None = None
    reasons: bool | None = Field(None, description="It is one of OpenAI's reasoning models")
    tool_calls: Annotated[Literal["native", "constrained"], AnyCase] | None = None
    json_schema: bool = Field(True, description="The server takes a schema as a response format")
    stream_options: bool = Field(True, description="The server takes that field")
    finish_reason: bool = Field(True, description="The server says why an answer ended")

    def capped(self, tokens: int) -> int:
        return min(tokens, self.max_tokens or tokens)


NO_OPTIONS = ModelOptions()

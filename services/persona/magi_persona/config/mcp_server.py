"""An MCP server, as an agent's file names it."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from magi_persona.config.entries import TypedPolicy
from magi_shared.contract.base import AnyCase, Strict


def _as_typed(given: object) -> object:
    """YAML makes a number of `8080` and a boolean of `true`."""
    return str(given).lower() if isinstance(given, bool | int | float) else given


Word = Annotated[str, BeforeValidator(_as_typed)]


class McpServer(Strict):
    """`${NAME}` and `${NAME:-default}` stand for variables, and are read when it is reached."""

    type: Annotated[Literal["stdio", "http", "streamable-http"], AnyCase] | None = None
    """Other programs' files have this. `command` or `url` says the same."""
    command: str | None = Field(None, pattern=r"\S")
    args: list[Word] = []
    env: dict[str, Word] = {}
    cwd: str | None = None
    url: str | None = Field(None, pattern=r"^(https?://|\$\{)")
    headers: dict[str, Word] = {}
    tools: list[str] | None = Field(None, description="Only these, by the server's names for them")
    policy: TypedPolicy = "human"
    timeout_s: float = Field(300, gt=0)
    start_timeout_s: float = Field(60, gt=0)

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("`args`, `env` and `cwd` go with `command`, not with `url`")
        if self.command and self.headers:
            raise ValueError("`headers` go with `url`, not with `command`")
        return self


McpServers = dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,32}$")], McpServer]

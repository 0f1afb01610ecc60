"""The neutral terms in which agents talk to any model."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from magi_shared.contract.errors import AbstentionCode, Problem
from magi_shared.contract.result import Usage


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Thinking:
    """How much extended thinking is wanted. A model that cannot obey takes its nearest setting."""

    interleaved: bool = False
    budget_tokens: int = 4000


@dataclass(frozen=True)
class Call:
    system: str
    messages: tuple[Message, ...]
    schema: Mapping[str, Any] | None = None
    """A JSON Schema that the answer's text must fill. The caller validates it."""
    thinking: Thinking | None = None
    """None asks for as little as the model allows."""
    max_tokens: int = 4096
    """For the answer. Room for thinking comes on top."""


@dataclass(frozen=True)
class Text:
    """A piece of the answer."""

    content: str


@dataclass(frozen=True)
class Reasoning:
    """A piece of the model's extended thinking."""

    content: str


Chunk = Text | Reasoning | Usage


class ModelFailure(Exception):
    """A call that gave no whole answer. A transient one is worth another try."""

    def __init__(
        self,
        code: AbstentionCode,
        message: str,
        *,
        transient: bool = False,
        retry_after_s: float | None = None,
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message)
        self.transient = transient
        self.retry_after_s = retry_after_s


class Model(Protocol):
    async def prepare(self) -> None:
        """Do the slow part of starting, such as a download. Safe to repeat; may raise a failure."""

    def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        """Make one try at a call, and raise `ModelFailure` unless it ends well.

        What the try spent is yielded once, as the last chunk, before any failure is raised.
        """

    async def aclose(self) -> None: ...

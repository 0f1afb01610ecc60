"""The neutral terms in which agents talk to any model."""

from base64 import b64decode, b64encode
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, Protocol

from pydantic import BeforeValidator, PlainSerializer

from magi_shared.contract.errors import AbstentionCode, Problem
from magi_shared.contract.result import Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: Json


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    input: Json
    fault: str | None = None
    """Why the model's arguments could not be read. Such a call is answered, and never run."""


@dataclass(frozen=True)
class ToolResult:
    id: str
    content: str
    is_error: bool = False


_Stored = Annotated[
    bytes,
    PlainSerializer(lambda data: b64encode(data).decode(), when_used="json"),
    BeforeValidator(lambda given: b64decode(given) if isinstance(given, str) else given),
]


@dataclass(frozen=True)
class Attachment:
    """Text, an image or a PDF. A model that cannot read it fails with `unsupported_attachment`."""

    name: str
    media_type: str
    data: _Stored = field(repr=False)


@dataclass(frozen=True)
class Message:
    """Checkpoints store these, so a field may be added but never renamed."""

    role: Literal["user", "assistant"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    results: tuple[ToolResult, ...] = ()
    """One for each call of the message before."""
    native: tuple[Json, ...] = ()
    """The provider's own blocks, signed thinking among them. If any, they are what is sent back."""
    attachments: tuple[Attachment, ...] = ()

    @cached_property
    def translations(self) -> dict[object, list[Json]]:
        """This message in providers' words, as `bodies` keeps it. It is not stored."""
        return {}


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
    tools: tuple[ToolSpec, ...] = ()
    web_search: bool = False
    """Offer the provider's own search tool. A model that has none fails with `model_error`."""
    cache: bool = False
    """The next call will extend this one, so have the provider cache the prompt."""
    material: str = ""
    """Fenced text that later calls will bring again. It opens the first message, and is cached."""
    constrain: bool = False
    """The model has gone astray. A server that can should hold it to a call or an answer."""
    steady: bool = False
    """Keep to the likeliest words, where the model lets that be chosen."""
    ceiling: int | None = None
    """The most output that may be paid for, thinking included."""

    def capped(self, tokens: int) -> int:
        return min(tokens, self.ceiling or tokens)

    @property
    def characters(self) -> int:
        """Roughly how much the model has to read."""
        texts = [self.system, self.material, *(tool.description for tool in self.tools)]
        for message in self.messages:
            texts += [message.content, *(result.content for result in message.results)]
        return sum(map(len, texts))


@dataclass(frozen=True)
class Text:
    """A piece of the answer."""

    content: str


@dataclass(frozen=True)
class Reasoning:
    """A piece of the model's extended thinking."""

    content: str


@dataclass(frozen=True)
class Searched:
    """A tool that the provider ran by itself, in the midst of its answer."""

    call: ToolCall
    result: ToolResult


@dataclass(frozen=True)
class ReplyEnd:
    """What a good answer holds beside its text. It is sent only if the call offered tools."""

    calls: tuple[ToolCall, ...] = ()
    native: tuple[Json, ...] = ()
    unfinished: bool = False
    """The provider paused. Send the answer back as it is, and it goes on."""


@dataclass(frozen=True)
class Retraction:
    """The text so far was not the answer, which follows."""


@dataclass(frozen=True)
class KeepAlive:
    """The server holds the stream open, and has nothing from the model yet."""


@dataclass(frozen=True)
class PromptRead:
    """How much of the prompt a local model has read."""

    done: int
    total: int


Measure = Literal["requests", "tokens", "input_tokens", "output_tokens"]


@dataclass(frozen=True)
class Limit:
    """One of a provider's rate limits, as a response's headers state it."""

    measure: Measure
    per_minute: float
    remaining: float | None = None


@dataclass(frozen=True)
class LimitsStated:
    """The provider has taken the call. This is sent only if it also stated its limits."""

    limits: tuple[Limit, ...]


@dataclass(frozen=True)
class Throttled:
    """What a 429 tells."""

    limits: tuple[Limit, ...] = ()
    measure: Measure = "requests"
    retry_after_s: float | None = None


Piece = Text | Reasoning | Searched | Retraction | PromptRead
Chunk = Piece | LimitsStated | KeepAlive | ReplyEnd | Usage


class ModelFailure(Exception):
    """A call that gave no whole answer. A transient one is worth another try."""

    def __init__(
        self,
        code: AbstentionCode,
        message: str,
        *,
        transient: bool = False,
        retry_after_s: float | None = None,
        throttled: Throttled | None = None,
    ) -> None:
        super().__init__(message)
        self.problem = Problem(code=code, message=message)
        self.transient = transient
        self.retry_after_s = retry_after_s
        self.throttled = throttled


class Model(Protocol):
    window: int | None
    """In tokens, once it is known: after `prepare` or, for Ollama, after a long call."""

    async def prepare(self) -> None:
        """Do the slow part of starting, such as a download. Safe to repeat; may raise a failure."""

    def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        """Make one try at a call, and raise `ModelFailure` unless it ends well.

        What the try spent is yielded once, as the last chunk, before any failure is raised.
        """

    async def aclose(self) -> None: ...

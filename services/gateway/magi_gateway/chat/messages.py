"""What a client posts. All of it is the client's to forge, and none of it is authority. Pure."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Discriminator,
    Field,
    JsonValue,
    StrictBool,
    Tag,
    ValidationError,
    field_validator,
)
from pydantic.alias_generators import to_camel

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal, explain
from magi_shared.contract.pending import Decision, Reason
from magi_shared.contract.request import Id

MAX_CHAT_BYTES = 32 << 20
"""A client sends its whole history each time, with its files in base64."""
_MOST_PARTS = 50_000


class Sent(Frozen):
    model_config = ConfigDict(alias_generator=to_camel, extra="allow")

    @classmethod
    def read(cls, fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise Refusal("invalid_request", explain(error)) from None


class TextPart(Sent):
    text: str
    provider_metadata: dict[str, dict[str, Any]] | None = None

    @property
    def about(self) -> dict[str, Any]:
        return (self.provider_metadata or {}).get("magi", {})


class FilePart(Sent):
    url: str
    filename: str | None = None


class Approval(Sent):
    id: str
    approved: StrictBool | None = None
    reason: Reason | None = None

    @property
    def decision(self) -> Decision | None:
        if self.approved is None:
            return None
        return Decision(approved=self.approved, reason=self.reason)


class ToolPart(Sent):
    tool_call_id: str
    state: str
    approval: Approval | None = None
    output: JsonValue = None
    error_text: str | None = None
    preliminary: bool | None = None
    provider_executed: bool | None = None


class OtherPart(Sent):
    type: str
    data: Any = None


def _kind_of(part: object) -> str:
    kind = str(part.get("type") if isinstance(part, dict) else getattr(part, "type", None))
    if kind.startswith("tool-") or kind == "dynamic-tool":
        return "tool"
    return kind if kind in ("text", "file") else "other"


Part = Annotated[
    Annotated[TextPart, Tag("text")]
    | Annotated[FilePart, Tag("file")]
    | Annotated[ToolPart, Tag("tool")]
    | Annotated[OtherPart, Tag("other")],
    Discriminator(_kind_of),
]


class Place(Frozen):
    """How far an assistant message has got. It rides in the message's metadata."""

    case_id: Id
    cursor: int = Field(ge=1, description="A count of the case's events, so the same in a replay")


class UiMessage(Sent):
    id: str = ""
    role: Literal["system", "user", "assistant"]
    parts: list[Part]
    metadata: Any = None

    @property
    def files(self) -> list[FilePart]:
        return [part for part in self.parts if isinstance(part, FilePart)]

    @property
    def tools(self) -> dict[str, ToolPart]:
        return {part.tool_call_id: part for part in self.parts if isinstance(part, ToolPart)}

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, TextPart)).strip()

    def place(self) -> Place:
        try:
            return Place.model_validate(self.metadata["magi"])
        except (TypeError, KeyError, ValidationError):
            raise Refusal(
                "invalid_request",
                "The assistant's message has no `metadata.magi.cursor` to go on from. "
                "Keep its metadata, or resume the stream if it was cut short",
            ) from None


class ChatRequest(Sent):
    """The SDK's own fields. Those of the app's `body` lie beside them."""

    id: str = Field(min_length=1, max_length=1000, description="The chat's")
    messages: list[UiMessage] = Field(min_length=1, max_length=10_000)
    trigger: Literal["submit-message", "regenerate-message"] = "submit-message"
    message_id: str | None = None
    capture: StrictBool = Field(False, description="Keep the traffic, for `magi record --chunks`")

    @field_validator("messages", mode="before")
    @classmethod
    def _not_too_many_parts(cls, messages: object) -> object:
        """Counted first: a body of this size could hold millions."""
        if isinstance(messages, list):
            each = (message.get("parts") for message in messages if isinstance(message, dict))
            if sum(len(parts) for parts in each if isinstance(parts, list)) > _MOST_PARTS:
                raise ValueError(f"over the limit of {_MOST_PARTS:,} parts. Send fewer messages")
        return messages

    @property
    def body(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def subject(self) -> int:
        """Which message this is about: a user's, to answer, or an assistant's, to go on with."""
        for index, message in enumerate(self.messages):
            if message.id == self.message_id and message.role == "assistant":
                return index
        return len(self.messages) - 1

"""What a user may ask, and how it is read from the wire."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal, Self
from uuid import uuid4

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    StrictBool,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticSerializationError, from_json, to_json

from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.base import AnyCase, Strict
from magi_shared.contract.errors import Refusal, explain, quote
from magi_shared.contract.findings import ReviewOptions
from magi_shared.contract.later_keys import unset
from magi_shared.contract.model_spec import ModelName

MAX_REQUEST_BYTES = 512 * 1024
TOO_LARGE = "The request is over the limit of 512 KiB, encoded as JSON"

Mode = Literal["judge", "chat", "followup", "task", "auto"]
Rule = Literal["median", "majority", "unanimous"]
"""From the loosest to the strictest."""
OnSplit = Literal["rule", "debate", "human"]
Persona = Literal["melchior", "balthasar", "casper"]

_DEADLINES_S = {"task": 86_400, "auto": 3600}
_MOST_NESTING, _MOST_METADATA_BYTES = 50, 2048
_MODES_OF = {
    **dict.fromkeys((*BallotTerms.model_fields, "review", "leave_out"), ("judge",)),
    **dict.fromkeys(("council", "on_split", "early"), ("judge", "auto")),
    **dict.fromkeys(("agent", "success_criteria", "paused", "snapshot"), ("task",)),
    "about": ("followup",),
}

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# Broken JSON must not pass for a question: it may have held a stricter rule.
_MEANT_AS_JSON = re.compile(r'\s*(\{|\[\s*[][{"])')


def is_id(text: object) -> bool:
    """Only an id may go into a subject."""
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def new_id() -> str:
    return uuid4().hex


def _id(text: str) -> str:
    if not is_id(text):
        raise ValueError(f"{quote(text)} is not an id: use 1 to 64 of A-Z, a-z, 0-9, _ and -")
    return text


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _fit_to_judge(context: JsonValue) -> JsonValue:
    level = [context]
    for _ in range(_MOST_NESTING):
        nested = (node for node in level if isinstance(node, dict | list))
        level = [
            each for node in nested for each in (node.values() if isinstance(node, dict) else node)
        ]
    if level:
        raise ValueError(f"is nested over {_MOST_NESTING} levels deep")
    return _filled(context) if isinstance(context, str) else context


def _small(metadata: dict[str, str]) -> dict[str, str]:
    if len(to_json(metadata)) > _MOST_METADATA_BYTES:
        raise ValueError("is over the limit of 2 KiB")
    return metadata


def as_text(context: JsonValue) -> str:
    """A context as a model or a reader is shown it. Empty if there is none."""
    if context is None or isinstance(context, str):
        return context or ""
    return json.dumps(context, ensure_ascii=False)


Context = Annotated[JsonValue, AfterValidator(_fit_to_judge)]
Metadata = Annotated[
    dict[Annotated[str, StringConstraints(pattern=r"^[\w./-]{1,64}$")], str],
    Field(max_length=16),
    AfterValidator(_small),
]
Id = Annotated[str, AfterValidator(_id)]
Filled = Annotated[str, AfterValidator(_filled)]
_Name = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")
]
AgentName = Annotated[_Name, AfterValidator(str.upper)]
CouncilName = Annotated[_Name, AfterValidator(str.lower)]


class HistoryMessage(Strict):
    role: Annotated[Literal["user", "assistant"], AnyCase]
    content: Filled


class AgentConfig(Strict):
    """Changes to one persona, for one request."""

    role: Filled | None = Field(None, max_length=200)
    role_description: Filled | None = Field(None, max_length=10_000)
    model_id: ModelName | None = None
    interleaved_thinking: bool = False
    thinking_budget_tokens: int = Field(4000, ge=0, le=64_000)


def _once_each(configs: object) -> object:
    if isinstance(configs, dict) and len({str(name).lower() for name in configs}) < len(configs):
        raise ValueError("names a persona twice")
    return configs


class Request(Strict, BallotTerms):
    question: Filled
    mode: Annotated[Mode, AnyCase] = "judge"
    case_id: Id | None = Field(None, description="The same id and content gives the same case")
    context: Context = Field(None, description="Material to judge: text, or any other JSON")
    conversation_id: Id | None = None
    conversation_history: list[HistoryMessage] | None = None
    agent_configs: Annotated[
        dict[Annotated[Persona, AnyCase], AgentConfig], BeforeValidator(_once_each)
    ] = Field(default_factory=dict)
    rule: Annotated[Rule, AnyCase] = "majority"
    deadline_s: float = Field(
        180, gt=0, le=86_400, strict=True, description="A day for a task, an hour in auto mode"
    )
    attachments: list[Id] = Field(default_factory=list, max_length=20)
    council: CouncilName = "default"
    on_split: Annotated[OnSplit, AnyCase] = "rule"
    early: StrictBool = Field(False, description="Close once the other votes cannot matter")
    agent: AgentName | None = Field(None, description="Who does a task: `worker` by default")
    success_criteria: list[Filled] = Field([], max_length=50)
    budget_usd: float = Field(10, gt=0, strict=True)
    max_steps: int = Field(500, ge=1, le=100_000, strict=True)
    paused: StrictBool = Field(False, description="Wait to be resumed, as for files to be put in")
    snapshot: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]{1,64}(@[0-9]{1,6})?$",
        description="Go on from another task: its id, or `id@step`",
    )
    background: StrictBool = Field(
        False,
        exclude_if=unset,
        description="Nobody is waiting: it yields to other cases, and its time in a queue is free",
    )
    stream: StrictBool = Field(
        True,
        exclude_if=bool,
        description="False if nobody watches: a seat's words are stored whole, when it is done",
    )
    metadata: Metadata = Field(
        default_factory=dict,
        exclude_if=unset,
        description="Yours, to find the case by. No model sees it",
    )
    review: ReviewOptions | None = Field(
        None, exclude_if=unset, description="For a council that gives findings"
    )
    leave_out: Filled | None = Field(
        None,
        max_length=200,
        exclude_if=unset,
        description="To measure the seats: no precedent of this group, or in these words, is shown",
    )
    about: Id | None = Field(
        None,
        exclude_if=unset,
        description="The case that a follow-up asks about: by default, the last ruling before it",
    )

    @model_validator(mode="before")
    @classmethod
    def _deadline_by_mode(cls, fields: object) -> object:
        if isinstance(fields, dict):
            seconds = _DEADLINES_S.get(str(fields.get("mode")).strip().lower())
            return {"deadline_s": seconds} | fields if seconds else fields
        return fields

    @model_validator(mode="after")
    def _fits_its_mode(self) -> Self:
        for name, modes in _MODES_OF.items():
            if self.mode not in modes and getattr(self, name) != Request.model_fields[name].default:
                raise ValueError(f"{name!r} is for {modes[0]} mode, and this is {self.mode}")
        if self.review and (len(self.attachments) != 1 or self.context is not None or self.early):
            raise ValueError("a review takes its change as one attachment, and no context or early")
        return self

    @property
    def context_text(self) -> str:
        return as_text(self.context)

    def model_for(self, agent: str) -> str | None:
        chosen = (c.model_id for name, c in self.agent_configs.items() if name.upper() == agent)
        return next(chosen, None)

    def content(self) -> bytes:
        """What is asked, in one spelling. Fields added later leave it as it is."""
        in_order = self.model_copy(
            update={"agent_configs": dict(sorted(self.agent_configs.items()))}
        )
        incidental = {"case_id", "background", "stream", "metadata"}
        return in_order.model_dump_json(exclude=incidental, exclude_defaults=True).encode()

    def sha256(self) -> str:
        return hashlib.sha256(self.content()).hexdigest()


class OpenedRequest(Request):
    """As `case_opened` shows it. Clients of the first release expect its context to be text."""

    context: Filled | None = Field(None, description="Material to judge")

    @classmethod
    def of(cls, request: Request) -> "OpenedRequest":
        # Those clients read it strictly, and a batch's case must not trouble them.
        shown: dict[str, Any] = {"context": request.context_text or None, "background": False}
        shown["leave_out"] = shown["about"] = None
        return cls.model_construct(request.model_fields_set, **dict(request) | shown)


def tolerant(kind: type[Request]) -> BeforeValidator:
    """A request was checked when it came in, so a key that is unknown is from a later release."""
    return BeforeValidator(
        lambda given: (
            kind.model_validate(given, extra="ignore") if isinstance(given, dict) else given
        )
    )


def read_fields(body: bytes) -> dict[str, Any]:
    """A JSON object as it is, or plain text as a question."""
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal("invalid_request", f"The request is not UTF-8 (byte {error.start})") from None
    return read_object(text) if _MEANT_AS_JSON.match(text) else {"question": text.strip()}


def read_object(text: str | bytes) -> dict[str, Any]:
    try:
        fields = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        cause = str(error).replace("recursion limit exceeded", "nested over 200 levels deep")
        raise Refusal("invalid_request", f"The request is not valid JSON: {cause}") from None
    if not isinstance(fields, dict):
        raise Refusal("invalid_request", "The request must be one JSON object")
    return fields


def to_request(fields: dict[str, Any]) -> Request:
    try:
        request = Request.model_validate(fields)
        # Text grows when it is escaped, and it is the escaped form that must fit a message.
        size = len(request.content())
        if not isinstance(request.context, str | None):
            size += len(to_json(request.context_text)) - len(to_json(request.context))
    except ValidationError as error:
        raise Refusal("invalid_request", explain(error)) from None
    except PydanticSerializationError:
        raise Refusal("invalid_request", "The request is not UTF-8") from None
    if size > MAX_REQUEST_BYTES:
        raise Refusal("too_large", TOO_LARGE)
    return request

"""The frames on `/ws` that are not events."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, StrictStr, TypeAdapter, ValidationError

from magi_shared.contract.base import Frozen, Strict
from magi_shared.contract.errors import Problem, Refusal, explain, quote
from magi_shared.contract.pending import Decision
from magi_shared.contract.request import Request, to_request

Ref = Annotated[StrictStr, Field(max_length=200)] | StrictInt | None


class Auth(Strict):
    key: str


class Subscribe(Strict):
    case_id: str = Field(description='An id, or "*" for every case that you may see')
    after: int | None = Field(None, ge=0, lt=2**63, description="The last `seq` that you have")


class Unsubscribe(Strict):
    case_id: str


class Cancel(Strict):
    case_id: str


class Approval(Decision):
    approval_id: str


class Ack(Frozen):
    type: Literal["ack"] = "ack"
    ref: Ref
    case_id: str | None


class Refused(Frozen):
    type: Literal["error"] = "error"
    ref: Ref
    error: Problem


Command = Request | Auth | Subscribe | Unsubscribe | Cancel | Approval

COMMANDS: dict[str, type[Command]] = {
    "ask": Request,
    "auth": Auth,
    "subscribe": Subscribe,
    "unsubscribe": Unsubscribe,
    "cancel": Cancel,
    "approval": Approval,
}

_REF: TypeAdapter[Ref] = TypeAdapter(Ref)


def take_ref(fields: dict[str, Any]) -> Ref:
    try:
        return _REF.validate_python(fields.pop("ref", None))
    except ValidationError:
        message = "'ref' must be an integer or a string of up to 200 characters"
        raise Refusal("invalid_request", message) from None


def to_command(fields: dict[str, Any]) -> Command:
    name = fields.pop("type", "ask")
    if not (kind := COMMANDS.get(str(name).lower())):
        known = ", ".join(COMMANDS)
        raise Refusal("invalid_request", f"Unknown frame type {quote(name)}: use {known}")
    try:
        return to_request(fields) if kind is Request else kind.model_validate(fields)
    except ValidationError as error:
        raise Refusal("invalid_request", explain(error)) from None

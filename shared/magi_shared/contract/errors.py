"""Errors as users see them: a stable code, and a message that names the cause."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from magi_shared.contract.base import Frozen

RefusalCode = Literal[
    "invalid_request",
    "too_large",
    "conflict",
    "not_found",
    "unauthorized",
    "forbidden",
    "rate_limited",
    "unavailable",
]

AbstentionCode = Literal[
    "bad_key",
    "rate_limited",
    "timeout",
    "refusal",
    "cut_stream",
    "context_too_long",
    "invalid_output",
    "unsure",
    "unsupported_language",
    "unsupported_attachment",
    "model_error",
    "unavailable",
    "deadline_exceeded",
    "budget_exceeded",
    "max_steps",
    "stagnated",
    "criteria_unmet",
    "tool_error",
]


class Problem(Frozen):
    """Why something was refused or failed. Later releases may add codes."""

    code: str
    message: str


class ErrorBody(Frozen):
    """The answer to a refused request."""

    error: Problem


class Refusal(Exception):
    """A request that MAGI will not or cannot serve. It is caught at the edge and reported."""

    def __init__(self, code: RefusalCode, message: str, retry_after_s: int | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s
        self.code = code
        self.problem = Problem(code=code, message=message)


def quote(text: object, limit: int = 80) -> str:
    """Show a user's value in a message, escaped and short."""
    shown = repr(text)
    return shown if len(shown) <= limit else shown[:limit] + "…"


class _Invalid(Protocol):
    def errors(self) -> Sequence[Any]: ...


def explain(error: _Invalid) -> str:
    """Say what is wrong with which fields, without repeating their values."""
    faults = []
    for fault in error.errors()[:5]:
        field = quote(".".join(str(part) for part in fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            faults.append(f"unknown field {field}")
        else:
            faults.append(f"{field}: {message}" if fault["loc"] else message)
    return "; ".join(faults)

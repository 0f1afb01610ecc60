"""From a server's error to a failure that names the cause and the remedy. Pure."""

import re
from collections.abc import Mapping

from magi_shared.contract.errors import AbstentionCode
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.rate_limits import retry_after_s, throttling_in
from magi_shared.models.vocabulary import ModelFailure

# Few servers have a code for these, so their wording is all there is to go by.
_TOO_LONG = re.compile(
    r"(prompt|input) is too long|context_length_exceeded|maximum context length"
    r"|exceeds?\b.{0,40}\bcontext (size|length|window|limit)|context size has been exceeded",
    re.I,
)
_NO_TOOLS = re.compile(r"does not support tools|enable-auto-tool-choice|tools param requires", re.I)
_BAD_FILE = re.compile(
    r"\b(images?|image_url|vision|multi-?modal|pdf)\b|\.(document|file)\b|invalid_file", re.I
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|spend(ing)? limit", re.I)
_OVER_A_MINUTE = re.compile(r"request too large.{0,200}tokens per min", re.I | re.S)

# What a server of OpenAI's format may refuse, and the option that does without it.
_WAYS_ROUND: dict[str, dict[str, object]] = {
    r"stream_options|include_usage": {"stream_options": False},
    r"json_schema|response_format": {"json_schema": False},
    r"v1/responses|responses api": {"api": "responses"},
    r"use .?max_completion_tokens": {"reasons": True},
    r"reasoning[_.]effort": {"reasons": False},
    r"max_(completion_|output_)?tokens": {"max_tokens": 2000},
}


def failure_for(
    endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]
) -> ModelFailure:
    """For an error response, or for an error event that stands for one."""
    said, whole = _message_in(body) or f"HTTP {status}", str(body)
    return (
        _of_the_account(endpoint, status, said, whole)
        or _of_the_call(endpoint, status, said, whole)
        or _by_status(endpoint, status, said, headers)
    )


def _of_the_account(endpoint: Endpoint, status: int, said: str, whole: str) -> ModelFailure | None:
    if "anthropic-workspace-id" in whole.lower():
        advice = "needs to know the key's workspace. Set ANTHROPIC_WORKSPACE_ID to its id"
        return endpoint.failure("bad_key", advice, said)
    if "enforced_spend_limit_reached" in whole:
        advice = (
            "has reached the spending limit of its account. Raise that limit in the provider's "
            "console, or wait until it resets"
        )
        return endpoint.failure("rate_limited", advice, said)
    if status in (401, 403):
        return endpoint.bad_key("refused the key" if endpoint.key else "refused the call", said)
    if status == 402 or _NO_CREDIT.search(whole):
        advice = "has no credit left. Add some, or raise the account's spending limit"
        return endpoint.failure("rate_limited", advice, said)
    if _OVER_A_MINUTE.search(whole):
        advice = (
            "allows fewer tokens in a minute than this one call may use. Ask for less output, as "
            f"with {endpoint.setting(max_tokens=2000)}, send less, or raise the account's limit"
        )
        return endpoint.failure("rate_limited", advice, said)
    return None


def _of_the_call(endpoint: Endpoint, status: int, said: str, whole: str) -> ModelFailure | None:
    if status == 413 or (status != 429 and _TOO_LONG.search(whole)):
        return endpoint.too_long(said)
    if "content_filter" in whole:
        return endpoint.declined(said)
    if _NO_TOOLS.search(whole):
        return endpoint.cannot_call_tools(said)
    if _BAD_FILE.search(whole) and status in (400, 404, 415, 422, 500) and endpoint.sent_files:
        advice = "cannot read an attachment. Attach it in another form, or use another model"
        return endpoint.failure("unsupported_attachment", advice, said)
    if status in (400, 422, 500, 501) and endpoint.spec.provider in ("openai", "ollama"):
        for refused, options in _WAYS_ROUND.items():
            if re.search(refused, whole, re.I):
                advice = f"refused a part of the request. Set {endpoint.setting(**options)}"
                return endpoint.failure("model_error", advice, said)
    return None


def _by_status(
    endpoint: Endpoint, status: int, said: str, headers: Mapping[str, str]
) -> ModelFailure:
    if 300 <= status < 400:
        advice = f"has moved. Set {endpoint.url_source} to where it is now"
        return endpoint.failure("model_error", advice, headers.get("location", ""))
    if status == 404:
        pull = f"run `ollama pull {endpoint.spec.id}`, or " * (endpoint.spec.provider == "ollama")
        advice = f"was not found: {pull}check the model's id and {endpoint.url_source}"
        return endpoint.failure("model_error", advice, said)
    code: AbstentionCode
    if status == 429:
        code, advice = "rate_limited", "is rate limited. Ask less often, or raise the limit"
    elif status in (408, 504):
        code, advice = "timeout", "timed out at the provider. Try again later"
    elif status == 409 or status >= 500:
        code, advice = "unavailable", "is overloaded or down. Try again later"
    else:
        advice = "rejected the request. Check that it takes streaming and JSON schemas"
        return endpoint.failure("model_error", advice, said)
    return endpoint.failure(
        code,
        advice,
        said,
        transient=True,
        retry_after_s=retry_after_s(headers, said),
        throttled=throttling_in(headers, said) if status == 429 else None,
    )


def _message_in(body: object) -> str:
    if isinstance(body, list) and body:  # Google wraps an error in a list.
        body = body[0]
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")

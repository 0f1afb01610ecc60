"""Where a model is served, and what to tell the user when a call to it fails."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import unquote, urlsplit

from magi_shared.contract.errors import AbstentionCode
from magi_shared.contract.model_spec import ModelSpec, Provider
from magi_shared.models.material import binaries
from magi_shared.models.vocabulary import Call, ModelFailure

# The variables that hold each provider's URL and key.
VARIABLES: dict[Provider, tuple[str, str]] = {
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "bedrock": ("ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"),
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "ollama": ("OLLAMA_HOST", "OLLAMA_API_KEY"),
}
OTHER_SECRETS = ("ANTHROPIC_AUTH_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN")

# Few servers have a code for these, so their wording is all there is to go by.
TOO_LONG = re.compile(
    r"(prompt|input) is too long|context_length_exceeded|maximum context length"
    r"|exceeds?\b.{0,40}\bcontext (size|length|window|limit)|context size has been exceeded",
    re.I,
)
NO_TOOLS = re.compile(r"does not support tools|enable-auto-tool-choice|tools param requires", re.I)
BAD_FILE = re.compile(
    r"\b(images?|image_url|vision|multi-?modal|pdf)\b|\.(document|file)\b|invalid_file", re.I
)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance|spend(ing)? limit", re.I)


@dataclass(frozen=True)
class Endpoint:
    spec: ModelSpec
    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    url_source: str
    key_source: str
    sent_files: bool = False
    """The call in hand has images or PDFs, which an error may then be about."""

    @classmethod
    def find(cls, spec: ModelSpec, base_url: str | None, api_key: str | None) -> Self:
        """What is given wins over the provider's variables. A blank value is no value."""
        url_name, key_name = VARIABLES.get(spec.provider, ("", ""))
        url = os.environ.get(url_name, "") if base_url is None else base_url
        key = os.environ.get(key_name, "") if api_key is None else api_key
        return cls(
            spec,
            url.strip() or None,
            key.strip() or None,
            url_name if base_url is None else "the agent's base_url",
            key_name if api_key is None else "the variable that the agent's api_key_env names",
        )

    def during(self, call: Call) -> Self:
        return replace(self, sent_files=True) if binaries(call) else self

    @property
    def address(self) -> str | None:
        """The URL without its login, which aiohttp refuses to find there beside a key."""
        return self.url and re.sub(r"(?<=://)[^/]*@", "", self.url, count=1)

    @property
    def login(self) -> tuple[str, str] | None:
        parts = urlsplit(self.url or "")
        if parts.username is None:
            return None
        return unquote(parts.username), unquote(parts.password or "")

    def check(self) -> None:
        """Refuse a URL or a key that no request could carry."""
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise self.bad_key("has a key with a line break or a non-ASCII character in it")
        if self.url and not _is_http(self.url):
            raise self.failure(
                "model_error",
                f"has no usable URL. Write {self.url_source} as http(s)://HOST[:PORT][/PATH]",
            )

    def check_stream(self, headers: Mapping[str, str]) -> None:
        """Refuse a web page, or a whole answer from a server that does not stream."""
        if headers.get("content-type", "").startswith(("text/html", "application/json")):
            raise self.garbled()

    def failure(
        self,
        code: AbstentionCode,
        advice: str,
        said: str = "",
        *,
        transient: bool = False,
        retry_after_s: float | None = None,
    ) -> ModelFailure:
        """`advice` continues a sentence that starts with the model; `said` is from outside."""
        message = f"{self.spec} {advice}."
        if said := " ".join(self._without_secrets(said).split()):
            message += f" ({said[:300]!r})"
        return ModelFailure(code, message, transient=transient, retry_after_s=retry_after_s)

    def bad_key(self, cause: str, said: str = "") -> ModelFailure:
        other = ", or AWS credentials," if self.spec.provider == "bedrock" else ""
        advice = f"{cause}. Set {self.key_source}{other} to a key that may use this model"
        return self.failure("bad_key", advice, said)

    def refused(
        self, status: int, body: object, headers: Mapping[str, str] | None = None
    ) -> ModelFailure:
        """The failure for an error response, or for an error event that stands for one."""
        said, whole = _message_in(body) or f"HTTP {status}", str(body)
        if status in (401, 403):
            return self.bad_key("refused the key" if self.key else "refused the call", said)
        if status == 402 or NO_CREDIT.search(whole):
            advice = "has no credit left. Add some, or raise the account's spending limit"
            return self.failure("rate_limited", advice, said)
        if status == 413 or (status != 429 and TOO_LONG.search(whole)):
            return self.too_long(said)
        if "content_filter" in whole:
            return self.declined(said)
        if NO_TOOLS.search(whole):
            return self.cannot_call_tools(said)
        if BAD_FILE.search(whole) and status in (400, 404, 415, 422, 500) and self.sent_files:
            advice = "cannot read an attachment. Attach it in another form, or use another model"
            return self.failure("unsupported_attachment", advice, said)
        if 300 <= status < 400:
            advice = f"has moved. Set {self.url_source} to where it is now"
            return self.failure("model_error", advice, (headers or {}).get("location", ""))
        if status == 404:
            pull = f"run `ollama pull {self.spec.id}`, or " * (self.spec.provider == "ollama")
            advice = f"was not found: {pull}check the model's id and {self.url_source}"
            return self.failure("model_error", advice, said)
        code: AbstentionCode
        if status == 429:
            code, advice = "rate_limited", "is rate limited. Ask less often, or raise the limit"
        elif status in (408, 504):
            code, advice = "timeout", "timed out at the provider. Try again later"
        elif status == 409 or status >= 500:
            code, advice = "unavailable", "is overloaded or down. Try again later"
        else:
            advice = "rejected the request. Check that it takes streaming and JSON schemas"
            return self.failure("model_error", advice, said)
        wait = _retry_after(headers or {})
        return self.failure(code, advice, said, transient=True, retry_after_s=wait)

    def unreachable(self, error: BaseException) -> ModelFailure:
        place = f" at {urlsplit(self.address).netloc}" if self.address else ""
        advice = f"cannot be reached{place}. Check the server, the network and {self.url_source}"
        return self.failure("unavailable", advice, str(error.__cause__ or error), transient=True)

    def cut(self) -> ModelFailure:
        advice = "broke off in mid-answer. Try again, and check any proxy on the way"
        return self.failure("cut_stream", advice, transient=True)

    def garbled(self) -> ModelFailure:
        advice = f"did not answer in its API's streaming format. Check {self.url_source}"
        return self.failure("model_error", advice)

    def too_long(self, said: str = "") -> ModelFailure:
        ollama = self.spec.provider == "ollama"
        remedy = "raise OLLAMA_CONTEXT_LENGTH on its server" if ollama else "use a larger model"
        advice = f"has too small a window for this input. Send less, or {remedy}"
        return self.failure("context_too_long", advice, said)

    def cannot_call_tools(self, said: str = "") -> ModelFailure:
        advice = "cannot call tools, and this agent has some. Give the agent another model"
        return self.failure("model_error", advice, said)

    def cannot_search(self) -> ModelFailure:
        advice = "has no web search. Use an anthropic: model, or turn the agent's web_search off"
        return self.failure("model_error", advice)

    def declined(self, said: str = "") -> ModelFailure:
        advice = "declined to answer. Reword the question, or use another model"
        return self.failure("refusal", advice, said)

    def overran(self, limit: int) -> ModelFailure:
        advice = f"had not finished at its limit of {limit} tokens. Ask something narrower"
        return self.failure("invalid_output", advice)

    def _without_secrets(self, text: str) -> str:
        """Servers and HTTP libraries repeat what they were sent, in whole or in part."""
        login = self.login if self.url and _is_http(self.url) else None
        secrets = [self.key, login[1] if login else None]
        for secret in filter(None, [*secrets, *map(os.environ.get, OTHER_SECRETS)]):
            # A placeholder key such as "x" must not eat into words.
            edge = r"(?:(?<!\w)|(?!\w))" if len(secret) < 8 else ""
            text = re.sub(edge + re.escape(secret) + edge, "…", text)
        return re.sub(r"\bsk-[\w*-]{6,}|(?<=\bBasic )[\w+/=]{8,}", "…", text)


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        named = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return named and parts.scheme in ("http", "https") and url.isprintable()


def _message_in(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        seconds = float(headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None

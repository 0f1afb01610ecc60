"""Where a model is served, and what to tell the user when a call to it fails."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import unquote, urlsplit

from magi_shared.contract.errors import AbstentionCode
from magi_shared.contract.model_options import NO_OPTIONS, ModelOptions
from magi_shared.contract.model_spec import ModelSpec, Provider
from magi_shared.models.material import binaries
from magi_shared.models.vocabulary import Call, ModelFailure, Throttled

# The variables that hold each provider's URL and key.
VARIABLES: dict[Provider, tuple[str, str]] = {
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "bedrock": ("ANTHROPIC_BEDROCK_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"),
    "vertex": ("ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_ACCESS_TOKEN"),
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "ollama": ("OLLAMA_HOST", "OLLAMA_API_KEY"),
}
OTHER_SECRETS = ("ANTHROPIC_AUTH_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN")
_OTHER_CREDENTIALS = {"bedrock": ", or AWS credentials,", "vertex": ", or Google's credentials,"}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class Endpoint:
    spec: ModelSpec
    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    url_source: str
    key_source: str
    options: ModelOptions = NO_OPTIONS
    own_key: bool = False
    """The agent names its key, so no other may stand in."""
    sent_files: bool = False
    """The call in hand has images or PDFs, which an error may then be about."""

    @classmethod
    def find(
        cls,
        spec: ModelSpec,
        base_url: str | None = None,
        api_key: str | None = None,
        options: ModelOptions = NO_OPTIONS,
    ) -> Self:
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
            options,
            own_key=api_key is not None,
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

    @property
    def host(self) -> str | None:
        return urlsplit(self.url).hostname if self.url and _is_http(self.url) else None

    @property
    def slow(self) -> bool:
        """Whether the model may be running on a plain processor."""
        if self.options.slow is not None:
            return self.options.slow
        provider = self.spec.provider
        if provider == "ollama":
            return not (self.spec.id.endswith("cloud") or self.host == "ollama.com")
        return provider == "local" or (provider == "openai" and self.host in _LOOPBACK)

    def setting(self, **options: object) -> str:
        """Words that tell the user how to set these options for this model."""
        return f"MAGI_MODEL_OPTIONS='{json.dumps({str(self.spec): options})}'"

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
        throttled: Throttled | None = None,
    ) -> ModelFailure:
        """`advice` continues a sentence that starts with the model; `said` is from outside."""
        message = f"{self.spec} {advice}."
        if said := " ".join(self._without_secrets(said).split()):
            message += f" ({said[:300]!r})"
        return ModelFailure(
            code, message, transient=transient, retry_after_s=retry_after_s, throttled=throttled
        )

    def bad_key(self, cause: str, said: str = "") -> ModelFailure:
        other = _OTHER_CREDENTIALS.get(self.spec.provider, "")
        advice = f"{cause}. Set {self.key_source}{other} to a key that may use this model"
        return self.failure("bad_key", advice, said)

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
        advice = (
            "cannot call tools, and this agent has some. Give the agent another model, or set "
            + self.setting(tool_calls="constrained")
        )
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

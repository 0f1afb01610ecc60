"""Any server that speaks OpenAI's chat completions: OpenAI, vLLM, llama.cpp, Ollama and more."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import ollama
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.prices import Tokens
from magi_shared.models.served import ServedModel
from magi_shared.models.thinking import for_openai
from magi_shared.models.vocabulary import Call, ModelFailure, Reasoning, Text

if TYPE_CHECKING:
    from openai import AsyncOpenAI, AsyncStream

Json = dict[str, Any]


class OpenAICompatible(ServedModel["AsyncOpenAI"]):
    def __init__(self, spec: ModelSpec, *, base_url: str | None, api_key: str | None) -> None:
        endpoint = Endpoint.find(spec, base_url, api_key)
        self._is_ollama = spec.provider == "ollama"
        if self._is_ollama:
            endpoint = replace(endpoint, url=ollama.base_url(endpoint.url))
        super().__init__(endpoint)

    def _connect(self) -> "AsyncOpenAI":
        endpoint = self._endpoint
        if not endpoint.url and not endpoint.key:
            raise endpoint.bad_key("has no key")
        import openai

        return openai.AsyncOpenAI(
            base_url=endpoint.address or "https://api.openai.com/v1",
            # The SDK insists on a key, and would send OPENAI_API_KEY to Ollama for want of one.
            api_key=endpoint.key or "none",
            max_retries=0,
            http_client=openai.DefaultAioHttpClient(auth=endpoint.login),
        )

    async def _answer(
        self, client: "AsyncOpenAI", call: Call, tokens: Tokens
    ) -> AsyncGenerator[Text | Reasoning]:
        spec = self._endpoint.spec
        limit, limit_fields = for_openai(spec, call)
        request = _request(spec.id, call) | limit_fields
        finish, refusal = None, ""
        with self._translating(streaming=False):
            if self._is_ollama:
                await ollama.try_input(client, spec.id, request["messages"])
            stream = await self._open(client, request)
        async with stream:
            self._endpoint.check_stream(stream.response.headers)
            with self._translating(streaming=True):
                async for chunk in stream:
                    if usage := chunk.get("usage"):
                        _count(tokens, usage)
                    choice = (chunk.get("choices") or [{}])[0]
                    delta = choice.get("delta") or {}
                    finish = choice.get("finish_reason") or finish
                    refusal += delta.get("refusal") or ""
                    if thought := delta.get("reasoning_content") or delta.get("reasoning"):
                        yield Reasoning(thought)
                    yield Text(delta.get("content") or "")
        if failure := self._bad_finish(finish, refusal, tokens, limit):
            raise failure
        if self._is_ollama:
            with self._translating(streaming=False):
                if await ollama.overflowed(client, spec.id, tokens.input + tokens.output):
                    raise self._endpoint.too_long()

    async def _open(self, client: "AsyncOpenAI", request: Json) -> "AsyncStream[Any]":
        from openai import AsyncStream

        # Plain JSON, since building the SDK's typed chunks is most of a chunk's cost.
        return await client.post(
            "/chat/completions",
            body=request,
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[object],
        )

    @contextmanager
    def _translating(self, *, streaming: bool) -> Iterator[None]:
        import openai

        endpoint = self._endpoint
        try:
            yield
        except openai.APIStatusError as error:
            raise endpoint.refused(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            if streaming:
                raise endpoint.cut() from None
            raise endpoint.unreachable(error) from None
        except openai.APIError as error:
            # An error in mid-stream. Some servers give the status that it stands for as its code.
            code = str(error.code).replace("rate_limit_exceeded", "429")
            raise endpoint.refused(int(code) if code.isdecimal() else 500, error.body) from None
        except (ValueError, LookupError, TypeError, AttributeError):  # Bad JSON, or a wrong shape.
            raise endpoint.garbled() from None

    def _bad_finish(
        self, finish: str | None, refusal: str, tokens: Tokens, limit: int
    ) -> ModelFailure | None:
        endpoint = self._endpoint
        if refusal or finish == "content_filter":
            return endpoint.declined(refusal)
        if finish == "length":
            # The word stands for both limits. Stopping short of ours means a full window.
            return endpoint.too_long() if 0 < tokens.output < limit else endpoint.overran(limit)
        return endpoint.cut() if finish in (None, "error", "abort") else None


def _request(model_id: str, call: Call) -> Json:
    system = [{"role": "system", "content": call.system}] if call.system else []
    request: Json = {
        "model": model_id,
        "messages": system + [{"role": m.role, "content": m.content} for m in call.messages],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if call.schema is not None:
        output = {"name": "answer", "strict": True, "schema": _strict(call.schema)}
        request["response_format"] = {"type": "json_schema", "json_schema": output}
    return request


def _strict(schema: Mapping[str, Any]) -> Json:
    """Strict mode wants every object closed, and all of its fields required."""
    strict = {keyword: value for keyword, value in schema.items() if keyword != "default"}
    for keyword in strict.keys() & {"properties", "$defs"}:
        strict[keyword] = {name: _strict(child) for name, child in strict[keyword].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(child) for child in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if strict.get("type") == "object":
        strict |= {"additionalProperties": False, "required": list(strict.get("properties", ()))}
    return strict


def _count(tokens: Tokens, usage: Json) -> None:
    tokens.input = int(usage.get("prompt_tokens") or 0)
    tokens.output = int(usage.get("completion_tokens") or 0)
    tokens.cache_read = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)

"""Any server that speaks OpenAI's chat completions: OpenAI, vLLM, llama.cpp, Ollama and more."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import ollama
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.material import binaries, readable
from magi_shared.models.openai_answer import Answer
from magi_shared.models.openai_request import OPENAI_S_OWN, request
from magi_shared.models.prices import Tokens
from magi_shared.models.served import ServedModel
from magi_shared.models.thinking import for_openai
from magi_shared.models.vocabulary import Call, Chunk, Json, ModelFailure

if TYPE_CHECKING:
    from openai import AsyncOpenAI, AsyncStream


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
    ) -> AsyncGenerator[Chunk]:
        spec = self._endpoint.spec
        if call.web_search:
            raise self._endpoint.cannot_search()
        call = await readable(call, images=True, pdf=bool(OPENAI_S_OWN.match(spec.id)))
        if self._is_ollama and binaries(call):
            with self._translating(call, streaming=False):
                call = await readable(call, images=await ollama.sees(client, spec.id), pdf=False)
        limit, limit_fields = for_openai(spec, call)
        body, answer = request(spec.id, call) | limit_fields, Answer(tokens)
        with self._translating(call, streaming=False):
            if self._is_ollama:
                await ollama.try_input(client, body)
            stream = await self._open(client, body)
        async with stream:
            self._endpoint.check_stream(stream.response.headers)
            with self._translating(call, streaming=True):
                async for chunk in stream:
                    for piece in answer.read(chunk):
                        yield piece
        if failure := self._bad_finish(call, answer, tokens, limit):
            raise failure
        if self._is_ollama:
            with self._translating(call, streaming=False):
                if await ollama.overflowed(client, spec.id, tokens.input + tokens.output):
                    raise self._endpoint.too_long()
        if call.tools:
            yield answer.turn()

    async def _open(self, client: "AsyncOpenAI", body: Json) -> "AsyncStream[Any]":
        from openai import AsyncStream

        # Plain JSON, since building the SDK's typed chunks is most of a chunk's cost.
        return await client.post(
            "/chat/completions",
            body=body,
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[object],
        )

    @contextmanager
    def _translating(self, call: Call, *, streaming: bool) -> Iterator[None]:
        import openai

        endpoint = self._endpoint.during(call)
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
        self, call: Call, answer: Answer, tokens: Tokens, limit: int
    ) -> ModelFailure | None:
        endpoint, finish = self._endpoint, answer.finish
        if answer.refusal or finish == "content_filter":
            return endpoint.declined(answer.refusal)
        # The word stands for both limits. Stopping short of ours means a full window.
        if finish == "length" and 0 < tokens.output < limit:
            return endpoint.too_long()
        if finish == "length" and not (call.tools and answer.calls_tools):
            return endpoint.overran(limit)
        return endpoint.cut() if finish in (None, "error", "abort") else None

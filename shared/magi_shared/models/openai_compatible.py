"""Any server that speaks OpenAI's formats: OpenAI, Azure, vLLM, llama.cpp, Ollama and more."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from magi_shared.models import ollama, openai_answer, openai_request, openai_responses
from magi_shared.models.constrained_steps import constrained
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.http_model import HttpModel, chunks_from
from magi_shared.models.material import binaries, readable
from magi_shared.models.prices import Tokens
from magi_shared.models.thinking import for_openai
from magi_shared.models.vocabulary import Call, Chunk, Json, ModelFailure

if TYPE_CHECKING:
    from magi_shared.models.http_transport import HttpTransport

ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}

_Answer = openai_answer.ChatAnswer | openai_responses.ResponsesAnswer


class OpenAICompatible(HttpModel["HttpTransport"]):
    def __init__(self, endpoint: Endpoint, extra: Json | None = None) -> None:
        """`extra` is added to every request."""
        self._is_ollama = endpoint.spec.provider == "ollama"
        if self._is_ollama:
            endpoint = replace(endpoint, url=ollama.base_url(endpoint.url))
        super().__init__(endpoint)
        self._extra = extra or {}
        at_openai = not endpoint.url or f".{endpoint.host}".endswith(".api.openai.com")
        self._api = endpoint.options.api or ("responses" if at_openai else "chat")

    def stream(self, call: Call) -> AsyncGenerator[Chunk]:
        if call.tools and self._constrains(call):
            return constrained(super().stream, call)
        return super().stream(call)

    def _constrains(self, call: Call) -> bool:
        """Unless the operator has chosen, a model's own calls are used until it botches one."""
        if chosen := self._endpoint.options.tool_calls:
            return chosen == "constrained"
        return call.constrain and self._has_grammars

    @property
    def _has_grammars(self) -> bool:
        is_llama_cpp = self._client is not None and self._client.server == "llama.cpp"
        return is_llama_cpp or self._endpoint.spec.provider in ("local", "ollama")

    def _connect(self) -> "HttpTransport":
        endpoint = self._endpoint
        if not endpoint.url and not endpoint.key:
            raise endpoint.bad_key("has no key")
        from magi_shared.models.http_transport import HttpTransport

        headers = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        if endpoint.spec.provider == "openai":
            headers |= {h: value for h, name in ACCOUNT.items() if (value := os.environ.get(name))}
        return HttpTransport(endpoint, endpoint.address or "https://api.openai.com/v1", headers)

    async def _answer(
        self, client: "HttpTransport", call: Call, tokens: Tokens
    ) -> AsyncGenerator[Chunk]:
        spec, options = self._endpoint.spec, self._endpoint.options
        if call.web_search:
            raise self._endpoint.cannot_search()
        reads_pdf = bool(options.reasons or openai_request.OPENAI_S_OWN.match(spec.id))
        call = await readable(call, images=True, pdf=reads_pdf)
        endpoint = self._endpoint.during(call)
        own_routes = ollama.Routes(client, endpoint) if self._is_ollama else None
        if own_routes and binaries(call):
            call = await readable(call, images=await own_routes.sees(), pdf=False)
        thinking = for_openai(spec, options, call)
        answer: _Answer
        if self._api == "responses":
            path, answer = "/responses", openai_responses.ResponsesAnswer(call, tokens)
            body = openai_responses.request(spec.id, call, options, thinking)
        else:
            path, answer = "/chat/completions", openai_answer.ChatAnswer(tokens)
            body = openai_request.request(spec.id, call, options, by_grammar=self._has_grammars)
            body |= openai_request.thinking_fields(spec.id, call, thinking)
            if own_routes:
                await own_routes.try_input(body)
        stream = client.stream(endpoint, "/v1" * self._is_ollama + path, body | self._extra, {})
        async with aclosing(chunks_from(endpoint, stream, answer)) as pieces:
            async for piece in pieces:
                yield piece
        if failure := self._bad_finish(call, answer, tokens, thinking.max_tokens):
            raise failure
        if own_routes and (used := tokens.input + tokens.output) > ollama.SMALLEST_WINDOW:
            self.window = await own_routes.window() or self.window
            if self.window and used > self.window:  # The answer pushed some of the input out.
                raise endpoint.too_long()
        if call.tools:
            yield answer.end()

    def _bad_finish(
        self, call: Call, answer: _Answer, tokens: Tokens, limit: int
    ) -> ModelFailure | None:
        endpoint, finish = self._endpoint, answer.finish
        if answer.refusal or finish == "content_filter":
            return endpoint.declined(answer.refusal)
        if finish == "length" and _filled_window(tokens, limit):
            return endpoint.too_long()
        if finish == "length" and not (call.tools and answer.calls_tools):
            return endpoint.overran(min(limit, tokens.output or limit))
        if finish is None and answer.done:
            advice = (
                "ended its answer without saying why, so it may have been cut. If this server "
                f"never says, set {endpoint.setting(finish_reason=False)}"
            )
            doubted = endpoint.options.finish_reason
            return endpoint.failure("cut_stream", advice, transient=True) if doubted else None
        return endpoint.cut() if finish in (None, "error", "abort") else None


def _filled_window(tokens: Tokens, limit: int) -> bool:
    """`length` stands for a full window too, and only the counts tell which was met.

    A server may count a little short, or stop at a round limit of its own.
    """
    is_round = tokens.output % 1024 == 0 or tokens.output % 1000 == 0
    return tokens.output < 0.9 * limit and not is_round

"""Any server that speaks OpenAI's chat completions: OpenAI, vLLM, llama.cpp, Ollama and more."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models import ollama
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.material import binaries, readable
from magi_shared.models.openai_answer import Answer
from magi_shared.models.openai_request import OPENAI_S_OWN, request
from magi_shared.models.prices import Tokens
from magi_shared.models.served import ServedModel, heard
from magi_shared.models.thinking import for_openai
from magi_shared.models.vocabulary import Call, Chunk, ModelFailure

if TYPE_CHECKING:
    from magi_shared.models.direct import Direct

ACCOUNT = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}


class OpenAICompatible(ServedModel["Direct"]):
    def __init__(self, spec: ModelSpec, *, base_url: str | None, api_key: str | None) -> None:
        endpoint = Endpoint.find(spec, base_url, api_key)
        self._is_ollama = spec.provider == "ollama"
        if self._is_ollama:
            endpoint = replace(endpoint, url=ollama.base_url(endpoint.url))
        super().__init__(endpoint)

    def _connect(self) -> "Direct":
        endpoint = self._endpoint
        if not endpoint.url and not endpoint.key:
            raise endpoint.bad_key("has no key")
        from magi_shared.models.direct import Direct

        headers = {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        if endpoint.spec.provider == "openai":
            headers |= {h: value for h, name in ACCOUNT.items() if (value := os.environ.get(name))}
        return Direct(endpoint, endpoint.address or "https://api.openai.com/v1", headers)

    async def _answer(self, client: "Direct", call: Call, tokens: Tokens) -> AsyncGenerator[Chunk]:
        spec = self._endpoint.spec
        if call.web_search:
            raise self._endpoint.cannot_search()
        call = await readable(call, images=True, pdf=bool(OPENAI_S_OWN.match(spec.id)))
        endpoint = self._endpoint.during(call)
        own_routes = ollama.Routes(client, endpoint) if self._is_ollama else None
        if own_routes and binaries(call):
            call = await readable(call, images=await own_routes.sees(), pdf=False)
        limit, limit_fields = for_openai(spec, call)
        body, answer = request(spec.id, call) | limit_fields, Answer(tokens)
        if own_routes:
            await own_routes.try_input(body)
        path = "/v1/chat/completions" if own_routes else "/chat/completions"
        stream = client.stream(endpoint, path, body, {})
        async with aclosing(heard(endpoint, stream, answer)) as pieces:
            async for piece in pieces:
                yield piece
        if failure := self._bad_finish(call, answer, tokens, limit):
            raise failure
        if own_routes and (used := tokens.input + tokens.output) > ollama.SMALLEST_WINDOW:
            self.window = await own_routes.window() or self.window
            if self.window and used > self.window:  # The answer pushed some of the input out.
                raise endpoint.too_long()
        if call.tools:
            yield answer.turn()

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

"""Claude, from Anthropic or through Bedrock or Vertex."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing

from magi_shared.models.claude_answer import ClaudeAnswer
from magi_shared.models.claude_request import request
from magi_shared.models.http_model import HttpModel, Transport, chunks_from
from magi_shared.models.material import readable
from magi_shared.models.prices import Tokens
from magi_shared.models.thinking import for_claude
from magi_shared.models.vocabulary import Call, Chunk, ModelFailure, Text


class Claude(HttpModel[Transport]):
    def _connect(self) -> Transport:
        endpoint = self._endpoint
        if endpoint.own_key and not endpoint.key:
            raise endpoint.bad_key("has no key")  # The SDK would take someone else's.
        plain = (
            endpoint.spec.provider == "anthropic" and "ANTHROPIC_CUSTOM_HEADERS" not in os.environ
        )
        if plain and endpoint.key:
            from magi_shared.models.http_transport import HttpTransport

            headers = {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
            return HttpTransport(endpoint, endpoint.address or "https://api.anthropic.com", headers)
        from magi_shared.models.claude_sdk import SdkTransport

        return SdkTransport(endpoint)

    async def _answer(self, client: Transport, call: Call, tokens: Tokens) -> AsyncGenerator[Chunk]:
        call = await readable(call, images=True, pdf=True)
        endpoint = self._endpoint.during(call)
        if call.web_search and endpoint.spec.provider != "anthropic":
            raise endpoint.cannot_search()
        thinking, answer = for_claude(endpoint.spec.id, call), ClaudeAnswer(call, tokens)
        limit = endpoint.options.capped(thinking.max_tokens)
        body = request(endpoint.spec, call, thinking) | {"max_tokens": limit}
        headers = {"anthropic-beta": thinking.beta} if thinking.beta else {}
        workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
        if workspace and endpoint.spec.provider == "anthropic":
            headers["anthropic-workspace-id"] = workspace
        stream = client.stream(endpoint, "/v1/messages", body, headers)
        async with aclosing(chunks_from(endpoint, stream, answer)) as pieces:
            async for piece in pieces:
                yield piece
        if failure := self._bad_stop(call, answer, limit):
            raise failure
        if held := answer.release():
            yield Text(held)
        if call.tools or call.web_search:
            yield answer.end()

    def _bad_stop(self, call: Call, answer: ClaudeAnswer, limit: int) -> ModelFailure | None:
        endpoint, stop = self._endpoint, answer.stop
        match stop.get("stop_reason"):
            case "end_turn" | "stop_sequence":
                return None
            case "tool_use" | "max_tokens" if call.tools and answer.calls_tools:
                return None  # A call that was cut off is answered, so the model can try again.
            case "pause_turn" if call.web_search:
                return None
            case None:
                return endpoint.cut()
            case "refusal":
                details = stop.get("stop_details") or {}
                return endpoint.declined(
                    details.get("explanation") or details.get("category") or ""
                )
            case "max_tokens":
                return endpoint.overran(limit)
            case "model_context_window_exceeded":
                return endpoint.too_long()
            case "schema_enforcement_failed":
                advice = "did not keep to the schema. Try again, or use another model"
                return endpoint.failure("invalid_output", advice, transient=True)
            case other:
                advice = "stopped without a whole answer. Try again, or use another model"
                return endpoint.failure("invalid_output", advice, str(other))

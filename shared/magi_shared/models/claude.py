"""Claude, from Anthropic or through Bedrock."""

import os
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any, TypeAlias

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.prices import Tokens
from magi_shared.models.served import ServedModel
from magi_shared.models.thinking import ClaudeThinking, for_claude
from magi_shared.models.vocabulary import Call, ModelFailure, Reasoning, Text

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic, AsyncAnthropicBedrock, AsyncStream

Client: TypeAlias = "AsyncAnthropic | AsyncAnthropicBedrock"
Json = dict[str, Any]

# An error in mid-stream has a type and no status. Any other type is the server's fault.
STATUS_BY_TYPE = {
    "invalid_request_error": 400,
    "validationException": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "rate_limit_error": 429,
    "throttlingException": 429,
    "timeout_error": 504,
    "modelTimeoutException": 504,
}


class Claude(ServedModel[Client]):
    def __init__(self, spec: ModelSpec, *, base_url: str | None, api_key: str | None) -> None:
        super().__init__(Endpoint.find(spec, base_url, api_key))
        self._has_own_key = api_key is not None

    def _connect(self) -> Client:
        if self._has_own_key and not self._endpoint.key:
            raise self._endpoint.bad_key("has no key")  # The SDK would take someone else's.
        bedrock = self._endpoint.spec.provider == "bedrock"
        return self._connect_bedrock() if bedrock else self._connect_anthropic()

    def _connect_anthropic(self) -> "AsyncAnthropic":
        import anthropic

        endpoint = self._endpoint
        # The SDK would take a blank variable for a URL.
        usual = "https://api.anthropic.com" if "ANTHROPIC_BASE_URL" in os.environ else None
        try:
            client = anthropic.AsyncAnthropic(
                base_url=endpoint.address or usual,
                api_key=endpoint.key,
                max_retries=0,
                http_client=anthropic.DefaultAioHttpClient(auth=endpoint.login),
            )
        except anthropic.AnthropicError as error:
            raise endpoint.bad_key("has no usable credentials", str(error)) from None
        if not (endpoint.key or client.auth_token or client.credentials):
            raise endpoint.bad_key("has no key")
        return client

    def _connect_bedrock(self) -> "AsyncAnthropicBedrock":
        import anthropic
        from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]

        endpoint = self._endpoint
        try:
            return anthropic.AsyncAnthropicBedrock(
                base_url=endpoint.address,
                api_key=endpoint.key,
                # A region only picks the URL and signs requests, so with both given none is needed.
                aws_region="unused" if endpoint.url and endpoint.key else None,
                max_retries=0,
                http_client=anthropic.DefaultAioHttpClient(auth=endpoint.login),
            )
        except (ValueError, BotoCoreError) as error:
            advice = "needs a region. Set AWS_REGION, or an AWS_PROFILE that has one"
            raise endpoint.failure("model_error", advice, str(error)) from None

    async def _answer(
        self, client: Client, call: Call, tokens: Tokens
    ) -> AsyncGenerator[Text | Reasoning]:
        import anthropic

        endpoint = self._endpoint
        thinking = for_claude(endpoint.spec.id, call)
        counts: dict[str, int] = {}
        stop: Json = {}
        async with await self._open(client, call, thinking) as stream:
            endpoint.check_stream(stream.response.headers)
            try:
                async for event in stream:  # The SDK leaves out pings.
                    delta = event.get("delta", {})
                    if usage := event.get("message", event).get("usage"):
                        _count(tokens, counts, usage)
                    if delta.get("stop_reason"):
                        stop = delta
                    yield _piece(delta)
            except anthropic.APIStatusError as error:
                status = STATUS_BY_TYPE.get(error.type or "", 500)
                raise endpoint.refused(status, error.body) from None
            except anthropic.APIConnectionError:
                raise endpoint.cut() from None
            except Exception:  # A bad frame, bad JSON or a wrong shape: each has its own type.
                raise endpoint.garbled() from None
        if failure := self._bad_stop(stop, thinking.max_tokens):
            raise failure

    async def _open(
        self, client: Client, call: Call, thinking: ClaudeThinking
    ) -> "AsyncStream[Any]":
        import anthropic

        endpoint = self._endpoint
        body = _request(endpoint.spec.id, call, thinking)
        try:
            # Plain JSON, since building the SDK's typed events is most of an event's cost.
            return await client.post(
                "/v1/messages",
                body=body,
                options={"headers": {"anthropic-beta": thinking.beta} if thinking.beta else {}},
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
        except anthropic.APIStatusError as error:
            raise endpoint.refused(error.status_code, error.body, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            raise endpoint.unreachable(error) from None
        except Exception as error:
            # Profiles and AWS's chain find credentials only now, and fail in many types.
            if endpoint.key:
                raise
            raise endpoint.bad_key("has no usable credentials", str(error)) from None

    def _bad_stop(self, stop: Json, limit: int) -> ModelFailure | None:
        endpoint = self._endpoint
        match stop.get("stop_reason"):
            case "end_turn" | "stop_sequence":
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
            case other:
                advice = "stopped without a whole answer. Try again, or use another model"
                return endpoint.failure("invalid_output", advice, str(other))


def _request(model_id: str, call: Call, thinking: ClaudeThinking) -> Json:
    from anthropic import transform_schema

    output: Json = {"effort": thinking.effort} if thinking.effort else {}
    if call.schema is not None:
        output["format"] = {"type": "json_schema", "schema": transform_schema(dict(call.schema))}
    fields = {
        "model": model_id,
        "max_tokens": thinking.max_tokens,
        "system": call.system,
        "messages": [{"role": m.role, "content": m.content} for m in call.messages],
        "thinking": thinking.config,
        "output_config": output,
        "stream": True,
    }
    return {name: value for name, value in fields.items() if value}


def _piece(delta: Json) -> Text | Reasoning:
    """An event with no words in it gives empty text, as a sign of life."""
    if thought := delta.get("thinking"):
        return Reasoning(thought)
    return Text(delta.get("text") or "")


def _count(tokens: Tokens, counts: dict[str, int], usage: Json) -> None:
    """Counts are running totals, and an event may leave out those that have not changed."""
    counts.update({name: n for name, n in usage.items() if isinstance(n, int)})
    tokens.cache_read = counts.get("cache_read_input_tokens", 0)
    tokens.cache_write = counts.get("cache_creation_input_tokens", 0)
    tokens.input = counts.get("input_tokens", 0) + tokens.cache_read + tokens.cache_write
    tokens.output = counts.get("output_tokens", 0)

"""Claude, from Anthropic or through Bedrock."""

import os
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any, TypeAlias

from magi_shared.contract.model_spec import ModelSpec
from magi_shared.models.claude_answer import Answer
from magi_shared.models.claude_request import request
from magi_shared.models.endpoint import Endpoint
from magi_shared.models.material import readable
from magi_shared.models.prices import Tokens
from magi_shared.models.served import ServedModel
from magi_shared.models.thinking import ClaudeThinking, for_claude
from magi_shared.models.vocabulary import Call, Chunk, ModelFailure, Text

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic, AsyncAnthropicBedrock, AsyncStream

Client: TypeAlias = "AsyncAnthropic | AsyncAnthropicBedrock"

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

    async def _answer(self, client: Client, call: Call, tokens: Tokens) -> AsyncGenerator[Chunk]:
        import anthropic

        call = await readable(call, images=True, pdf=True)
        endpoint = self._endpoint.during(call)
        thinking = for_claude(endpoint.spec.id, call)
        if call.web_search and endpoint.spec.provider == "bedrock":
            raise endpoint.cannot_search()
        answer = Answer(call, tokens)
        async with await self._open(client, call, thinking) as stream:
            endpoint.check_stream(stream.response.headers)
            try:
                async for event in stream:  # The SDK leaves out pings.
                    yield answer.read(event)
            except anthropic.APIStatusError as error:
                status = STATUS_BY_TYPE.get(error.type or "", 500)
                raise endpoint.refused(status, error.body) from None
            except anthropic.APIConnectionError:
                raise endpoint.cut() from None
            except Exception:  # A bad frame, bad JSON or a wrong shape: each has its own type.
                raise endpoint.garbled() from None
        if failure := self._bad_stop(call, answer, thinking.max_tokens):
            raise failure
        if held := answer.release():
            yield Text(held)
        if call.tools or call.web_search:
            yield answer.turn()

    async def _open(
        self, client: Client, call: Call, thinking: ClaudeThinking
    ) -> "AsyncStream[Any]":
        import anthropic

        endpoint = self._endpoint.during(call)
        body = request(endpoint.spec.id, call, thinking)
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

    def _bad_stop(self, call: Call, answer: Answer, limit: int) -> ModelFailure | None:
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
            case other:
                advice = "stopped without a whole answer. Try again, or use another model"
                return endpoint.failure("invalid_output", advice, str(other))

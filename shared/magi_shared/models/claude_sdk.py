"""Anthropic's SDK, for what takes more than a key: Bedrock, profiles and federated identity."""

import os
from collections.abc import AsyncGenerator, Mapping
from typing import Any, cast

import anthropic

from magi_shared.models.endpoint import Endpoint
from magi_shared.models.vocabulary import Json


class ThroughSdk:
    def __init__(self, endpoint: Endpoint) -> None:
        bedrock = endpoint.spec.provider == "bedrock"
        self._client = _for_bedrock(endpoint) if bedrock else _for_anthropic(endpoint)

    async def stream(
        self, endpoint: Endpoint, path: str, body: Json, headers: Mapping[str, str]
    ) -> AsyncGenerator[list[Json]]:
        async with await self._open(endpoint, path, body, headers) as stream:
            endpoint.check_stream(stream.response.headers)
            try:
                async for event in stream:
                    yield [event]
            except anthropic.APIStatusError as error:
                yield [cast(Json, error.body)]  # An error event, which is read like any other.
            except anthropic.APIConnectionError:
                raise endpoint.cut() from None
            except Exception:  # Each way in which a frame can be bad has its own type.
                raise endpoint.garbled() from None

    async def close(self) -> None:
        await self._client.close()

    async def _open(
        self, endpoint: Endpoint, path: str, body: Json, headers: Mapping[str, str]
    ) -> anthropic.AsyncStream[Any]:
        try:
            # Plain JSON, since building the SDK's typed events is most of an event's cost.
            return await self._client.post(
                path,
                body=body,
                options={"headers": headers},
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


def _for_anthropic(endpoint: Endpoint) -> anthropic.AsyncAnthropic:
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


def _for_bedrock(endpoint: Endpoint) -> anthropic.AsyncAnthropicBedrock:
    from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]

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

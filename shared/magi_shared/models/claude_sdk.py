"""Anthropic's SDK, for what takes more than a key: Bedrock, Vertex, profiles and federation."""

import os
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, cast

import anthropic
import httpx2

from magi_shared.models.endpoint import Endpoint
from magi_shared.models.error_responses import failure_for
from magi_shared.models.http_model import Arrivals
from magi_shared.models.rate_limits import limits_in
from magi_shared.models.sse import Events
from magi_shared.models.vocabulary import Json, LimitsStated

_Client = (
    anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
)


class SdkTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        clouds = {"bedrock": _for_bedrock, "vertex": _for_vertex}
        self._client = clouds.get(endpoint.spec.provider, _for_anthropic)(endpoint)

    async def stream(
        self, endpoint: Endpoint, path: str, body: Json, headers: Mapping[str, str]
    ) -> Arrivals:
        async with await self._open(endpoint, path, body, headers) as stream:
            endpoint.check_stream(stream.response.headers)
            if limits := limits_in(stream.response.headers):
                yield LimitsStated(limits)
            try:
                if endpoint.spec.provider == "bedrock":
                    async for event in stream:
                        yield [event]
                else:
                    events = Events()  # The SDK's own reader hides pings.
                    async for received in stream.response.aiter_bytes():
                        yield events.feed(received)
            except anthropic.APIStatusError as error:
                yield [cast(Json, error.body)]  # An error event, which is read like any other.
            except (anthropic.APIConnectionError, httpx2.TransportError):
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
            said = error.body, error.response.headers
            raise failure_for(endpoint, error.status_code, *said) from None
        except anthropic.APIConnectionError as error:
            raise endpoint.unreachable(error) from None
        except Exception as error:
            # Profiles and the clouds' chains find credentials only now, and fail in many types.
            if endpoint.key:
                raise
            raise endpoint.bad_key("has no usable credentials", str(error)) from None


def _for_anthropic(endpoint: Endpoint) -> _Client:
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


def _for_bedrock(endpoint: Endpoint) -> _Client:
    from botocore.exceptions import BotoCoreError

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


def _for_vertex(endpoint: Endpoint) -> _Client:
    if not (project := os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID", "").strip()):
        raise endpoint.failure("model_error", "needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID")
    if not (endpoint.key or (find_spec("google") and find_spec("google.auth"))):
        advice = (
            "needs Google's library to sign in. Install MAGI with its `vertex` extra, "
            f"or set {endpoint.key_source}"
        )
        raise endpoint.failure("bad_key", advice)
    if not endpoint.url and os.environ.get("ANTHROPIC_VERTEX_BASE_URL") is not None:
        advice = "has no usable URL. Unset ANTHROPIC_VERTEX_BASE_URL, which is blank"
        raise endpoint.failure("model_error", advice)
    return anthropic.AsyncAnthropicVertex(
        base_url=endpoint.address,
        access_token=endpoint.key,
        project_id=project,
        region=os.environ.get("CLOUD_ML_REGION", "").strip() or "global",
        max_retries=0,
        http_client=anthropic.DefaultAioHttpClient(auth=endpoint.login),
    )

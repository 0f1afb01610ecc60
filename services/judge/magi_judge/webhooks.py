"""Sending each `case_closed` to the operator's addresses, as Standard Webhooks."""

import asyncio
import base64
import hashlib
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

import httpx2
import structlog
from nats.aio.msg import Msg
from nats.js.api import ConsumerConfig, DeliverPolicy
from nats.js.errors import NotFoundError
from pydantic import SecretStr
from standardwebhooks import Webhook

from magi_shared import telemetry
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.streams import CASES
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import CaseClosed
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

QUEUE_PREFIX = "judge-webhook-"

_GIVE_UP_S = 86_400
_LONGEST_PAUSE_S = 3600
_TIMEOUT_S = 10
_SLOTS = 16
_SHORTEST_KEY = 24
_MAKE_SECRET = "Make one with: echo whsec_$(openssl rand -base64 32)"


@dataclass(frozen=True)
class _Outbox(Queue):
    first_seq: int = 1

    def consumer(self, ack_wait_s: float) -> ConsumerConfig:
        return replace(
            super().consumer(ack_wait_s),
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=self.first_seq,
            # The server drops the queue of an address that no judge has any more.
            inactive_threshold=2 * _GIVE_UP_S,
        )


class Address:
    """Its URL may hold a secret. Only its host is logged, and its queue is named by a hash."""

    def __init__(self, url: httpx2.URL, signer: Webhook) -> None:
        self._url, self._signer = url, signer
        self.queue_name = QUEUE_PREFIX + _digest(str(url))[:12]

    @asynccontextmanager
    async def outbox(self, bus: Bus, ack_wait_s: float) -> AsyncIterator[Queue]:
        loopback = self._url.host in ("127.0.0.1", "::1", "localhost")
        async with httpx2.AsyncClient(timeout=None, trust_env=not loopback) as self._http:
            yield await retry_forever(lambda: self._declare(bus, ack_wait_s))

    async def _declare(self, bus: Bus, ack_wait_s: float) -> Queue:
        """A new address starts at the end of the log. A replica that loses that race retries."""
        try:
            first_seq = (await bus.js.consumer_info(CASES, self.queue_name)).config.opt_start_seq
        except NotFoundError:
            first_seq = await bus.log.head() + 1
        closings = subjects.case("*", "closed")
        queue = _Outbox(self.queue_name, closings, self._deliver, _SLOTS, first_seq=first_seq or 1)
        await bus.js.add_consumer(CASES, queue.consumer(ack_wait_s))
        return queue

    async def _deliver(self, message: Msg) -> RetryAfter | None:
        closed = CaseClosed.model_validate_json(message.data)
        age_s = (now() - closed.ts).total_seconds()
        log = structlog.get_logger().bind(queue=self.queue_name, host=self._url.host)
        if age_s > _GIVE_UP_S:
            telemetry.WEBHOOKS.labels(self.queue_name, "given_up").inc()
            log.error("webhook given up")
            return None
        body = b'{"seq":%d,%b' % (message.metadata.sequence.stream, message.data[1:])
        # With the time, since two deployments may use one case id and share a receiver.
        webhook_id = "msg_" + _digest(f"{closed.case_id} {closed.data.timestamp.isoformat()}")[:32]
        fault = await self._post(webhook_id, body)
        telemetry.WEBHOOKS.labels(self.queue_name, "failed" if fault else "sent").inc()
        if not fault:
            return None
        log.warning("webhook failed", fault=fault)
        # Waiting for as long again doubles the pause, with nothing to remember.
        return RetryAfter(min(max(age_s, 1), _LONGEST_PAUSE_S) * random.uniform(0.8, 1.2))

    async def _post(self, webhook_id: str, body: bytes) -> str | None:
        """What went wrong, if anything did. The answer's body is never read."""
        moment = now()
        headers = {
            "content-type": "application/json",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(moment.timestamp())),
            "webhook-signature": self._signer.sign(webhook_id, moment, body.decode()),
        }
        try:
            async with (
                asyncio.timeout(_TIMEOUT_S),
                self._http.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                return None if response.is_success else f"HTTP {response.status_code}"
        except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
            return type(error).__name__  # Its message may quote the URL.


def addresses(settings: Settings) -> list[Address]:
    """Raises a `Refusal` if the settings could never work."""
    if not settings.webhook_urls:
        return []
    signer = _signer(settings.webhook_secret)
    urls = (_url(place, url) for place, url in enumerate(settings.webhook_urls, 1))
    return [Address(url, signer) for url in dict.fromkeys(urls)]


def _signer(secret: SecretStr | None) -> Webhook:
    if not secret:
        message = f"MAGI_WEBHOOK_URLS needs MAGI_WEBHOOK_SECRET to sign with. {_MAKE_SECRET}"
        raise Refusal("invalid_request", message)
    text = secret.get_secret_value().strip().removeprefix("whsec_").rstrip("=")
    # The library would skip what is not base64, and sign with a key that no receiver has.
    with suppress(ValueError):
        key = base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
        if len(key) >= _SHORTEST_KEY:
            return Webhook(key)
    raise Refusal(
        "invalid_request",
        f"MAGI_WEBHOOK_SECRET must be {_SHORTEST_KEY} bytes or more, in base64. {_MAKE_SECRET}",
    )


def _url(place: int, text: SecretStr) -> httpx2.URL:
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text.get_secret_value())
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 65536:
            return url
    message = f"Address {place} of MAGI_WEBHOOK_URLS must be written as http(s)://HOST[:PORT]/PATH"
    raise Refusal("invalid_request", message)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""Sending `case_closed` and `waiting` events to the operator's addresses, as Standard Webhooks."""

import asyncio
import base64
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import httpx2
import structlog
from nats.aio.msg import Msg
from pydantic import SecretStr
from standardwebhooks import Webhook

from magi_judge.outbox import GIVE_UP_S, from_now_on, pause_s
from magi_shared import telemetry
from magi_shared.bus import subjects
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import EVENT, CaseClosed, Event, Waiting
from magi_shared.contract.pending import FOR_PEOPLE
from magi_shared.service.worker import Queue, RetryAfter
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

QUEUE_PREFIX = "judge-webhook-"

_SUBJECTS = {
    "case_closed": [subjects.case("*", "closed")],
    "waiting": [subjects.case("*", "wait.*"), subjects.seat("*", "*", "*", "wait")],
}
_LONGEST_PAUSE_S = 3600
_TIMEOUT_S = 10
_SHORTEST_KEY = 24
_MAKE_SECRET = "Make one with: echo whsec_$(openssl rand -base64 32)"


class Address:
    """Where one type of event is sent.

    Its URL may hold a secret. Only its host is logged, and its queue is named by a hash.
    """

    def __init__(self, url: httpx2.URL, signer: Webhook, event_type: str) -> None:
        self._url, self._signer, self._event_type = url, signer, event_type
        suffix = "" if event_type == "case_closed" else f"-{event_type}"
        self.queue_name = QUEUE_PREFIX + _digest(str(url))[:12] + suffix

    @asynccontextmanager
    async def outbox(self, bus: Bus, ack_wait_s: float) -> AsyncIterator[Queue]:
        loopback = self._url.host in ("127.0.0.1", "::1", "localhost")
        wanted, deliver = _SUBJECTS[self._event_type], partial(self._deliver, bus)
        async with httpx2.AsyncClient(timeout=None, trust_env=not loopback) as self._http:
            yield await from_now_on(bus, ack_wait_s, self.queue_name, wanted, deliver)

    async def _deliver(self, bus: Bus, message: Msg) -> RetryAfter | None:
        event = EVENT.validate_json(message.data)
        if isinstance(event, Waiting) and not await _is_for_a_person(bus, event):
            return None
        age_s = (now() - event.ts).total_seconds()
        log = structlog.get_logger().bind(queue=self.queue_name, host=self._url.host)
        if age_s > GIVE_UP_S:
            telemetry.WEBHOOKS.labels(self.queue_name, "given_up").inc()
            log.error("webhook given up")
            return None
        body = b'{"seq":%d,%b' % (message.metadata.sequence.stream, message.data[1:])
        fault = await self._post(_webhook_id(event), body)
        telemetry.WEBHOOKS.labels(self.queue_name, "failed" if fault else "sent").inc()
        if not fault:
            return None
        log.warning("webhook failed", fault=fault)
        return RetryAfter(pause_s(age_s, _LONGEST_PAUSE_S))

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
    events = dict.fromkeys(settings.webhook_events)
    return [Address(url, signer, event) for url in dict.fromkeys(urls) for event in events]


async def _is_for_a_person(bus: Bus, wait: Waiting) -> bool:
    """A client's tool is answered at once, but a call that needs a person may wait beside it."""
    if wait.reason != "browser":
        return wait.type == "waiting"
    posted = [await bus.pending.find(id) for id in wait.ids]
    return any(each and each.pending.kind in FOR_PEOPLE for each in posted)


def _webhook_id(event: Event) -> str:
    """With a time, since two deployments may use one case id and share a receiver."""
    if isinstance(event, CaseClosed):
        return "msg_" + _digest(f"{event.case_id} {event.data.timestamp.isoformat()}")[:32]
    return "msg_" + _digest(f"{subjects.of(event)} {event.ts.isoformat()}")[:32]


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

"""The ways to ask. Each client resumes from its last `seq`, and notes all that it is sent."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count

import httpx2
from nats.aio.client import Client
from websockets.exceptions import WebSocketException

from benchmarks.chaos.evidence import Errand, Json, Plan, Poisoned, Transcript
from benchmarks.chaos.journal import Journal, Kind
from magi_shared.bus.faults import BUS_FAULTS, retry_forever
from testbed.sockets import socket_to

SILENCE_S = 12
PATIENCE_S = 300
_PATIENCE_WITH_A_TASK_S = 900
"""A task has a day, and yields to gates for as long as the model is throttled."""


class Interrupted(Exception):
    """The connection is over, and the client should resume."""


class Refused(Exception):
    """An answer that trying again will not change."""


PASSING = (Interrupted, OSError, WebSocketException, httpx2.TransportError, *BUS_FAULTS)

Case = Plan | Errand | Poisoned
_NOTED_AS: dict[type, Kind] = {Plan: "plans", Errand: "errands", Poisoned: "poisoned"}

Step = Callable[[str, Transcript], Awaitable[None]]
"""What a client does on one connection, to the gateway at a URL."""


class Clients:
    def __init__(
        self, gateways: Sequence[str], http: httpx2.AsyncClient, nats: Client, journal: Journal
    ) -> None:
        self.asked: set[str] = set()
        self.seen_closed: set[str] = set()
        """By the client that follows every case."""
        self._gateways, self._http, self._nats, self._journal = gateways, http, nats, journal
        self._lines: set[asyncio.Timeout] = set()
        self._turns = count()

    async def ask(self, case: Case) -> None:
        self.asked.add(case.case_id)
        self._journal.note(_NOTED_AS[type(case)], case)
        patience_s = PATIENCE_S if isinstance(case, Plan) else _PATIENCE_WITH_A_TASK_S
        async with self._noting("transcripts", case.case_id, patience_s) as transcript:
            if isinstance(case, Plan):
                await WAYS[case.way](self, case, transcript)
            else:
                await self.by_socket(case, transcript)

    async def read_again(self, case_id: str, repeat: Plan | None) -> None:
        """A closed case's events. A `repeat` of its request must not have it decided again."""
        async with self._noting("kept", case_id) as transcript:
            if repeat and repeat.way != "capped":
                by_nats = repeat.way in ("publish", "request")
                await (self.by_requesting if by_nats else self.by_waiting)(repeat, transcript)
            await self.by_following(Plan(case_id, {}), transcript)

    async def watch(self) -> None:
        """Follow every case, until cancelled."""
        async with self._noting("transcripts", "*", patience_s=None) as transcript:
            transcript.events = []
            await self._resuming(partial(self._on_socket, None), transcript)

    @asynccontextmanager
    async def _noting(
        self, kind: Kind, case_id: str, patience_s: float | None = PATIENCE_S
    ) -> AsyncIterator[Transcript]:
        transcript = Transcript(case_id)
        try:
            async with asyncio.timeout(patience_s):
                yield transcript
        except (Refused, TimeoutError) as fault:
            transcript.gave_up = repr(fault)
        self._journal.note(kind, transcript)

    def hang_up(self) -> None:
        """Cut every open connection."""
        for line in self._lines:
            if not line.expired():
                line.reschedule(0)

    async def by_socket(self, plan: Case, transcript: Transcript) -> None:
        transcript.events = []
        await self._resuming(partial(self._on_socket, plan), transcript)

    async def by_sse(self, plan: Plan, transcript: Transcript) -> None:
        async def post_and_follow(url: str, transcript: Transcript) -> None:
            if not transcript.events:
                _body(await self._http.post(f"{url}/api/v1/cases", json=plan.request))
            await self._on_sse(plan, url, transcript)

        transcript.events = []
        await self._resuming(post_and_follow, transcript)

    async def by_following(self, plan: Plan, transcript: Transcript) -> None:
        """For a case that is stored already."""
        transcript.events = []
        await self._resuming(partial(self._on_sse, plan), transcript)

    async def by_waiting(self, plan: Plan, transcript: Transcript) -> None:
        async def post(url: str, transcript: Transcript) -> None:
            answer = await self._http.post(f"{url}/api/v1/cases?wait=true", json=plan.request)
            transcript.result = _body(answer)

        await self._resuming(post, transcript)

    async def by_publishing(self, plan: Plan, transcript: Transcript) -> None:
        """Once JetStream has acknowledged the request, it is never sent again."""
        request = json.dumps(plan.request).encode()
        await retry_forever(lambda: self._nats.jetstream().publish("magi.ask", request))
        await self.by_following(plan, transcript)

    async def by_requesting(self, plan: Plan, transcript: Transcript) -> None:
        async def decide(_: str, transcript: Transcript) -> None:
            request = json.dumps(plan.request).encode()
            answer = json.loads((await self._nats.request("magi.decide", request, SILENCE_S)).data)
            if "status" not in answer:
                raise _failure(answer)
            transcript.result = answer

        await self._resuming(decide, transcript)

    async def _resuming(self, step: Step, transcript: Transcript) -> None:
        """Take the gateways in turn, until a step runs to its end."""
        first = next(self._turns)
        while True:
            url = self._gateways[(first + transcript.connections) % len(self._gateways)]
            transcript.connections += 1
            with suppress(*PASSING):
                async with self._line(None if transcript.case_id == "*" else SILENCE_S):
                    await step(url, transcript)
                    return
            # Cut off while hanging up. To subscribe again would be to ask for the close again.
            if transcript.case_id != "*" and _has_closed(transcript):
                return
            await asyncio.sleep(0.25)

    @asynccontextmanager
    async def _line(self, longest_s: float | None) -> AsyncIterator[None]:
        async with asyncio.timeout(longest_s) as line:
            self._lines.add(line)
            try:
                yield
            finally:
                self._lines.discard(line)

    async def _on_socket(self, plan: Case | None, url: str, transcript: Transcript) -> None:
        key = {"Authorization": self._http.headers["Authorization"]}
        async with socket_to(url, close_timeout=0, additional_headers=key) as socket:
            if plan and not transcript.events:
                await socket.send("ask", **plan.request)
            else:
                await socket.send("subscribe", case_id=transcript.case_id, after=_last(transcript))
            while True:
                frame = await socket.receive()
                if "seq" in frame:
                    if not plan:
                        self._note_watched(transcript, frame)
                    elif _note(plan, transcript, frame):
                        return
                elif frame["type"] == "error":
                    raise _failure(frame)

    def _note_watched(self, transcript: Transcript, event: Json) -> None:
        """The transcript keeps only the event from which to resume."""
        self._journal.note("watched", event)
        transcript.events = [event]
        if event["type"] == "case_closed":
            self.seen_closed.add(event["case_id"])

    async def _on_sse(self, plan: Plan, url: str, transcript: Transcript) -> None:
        async with self._http.sse(
            f"{url}/api/v1/cases/{plan.case_id}/events",
            headers={"Last-Event-ID": str(_last(transcript))},
        ) as source:
            # A request on `magi.ask` is not a case until the gatekeeper has taken it.
            if (
                source.response.status_code == 404
                and plan.way == "publish"
                and not _last(transcript)
            ):
                raise Interrupted
            if not source.response.is_success:
                raise _failure(json.loads(await source.response.aread()))
            async for event in source:
                if event.data and _note(plan, transcript, json.loads(event.data)):
                    return
        raise Interrupted


WAYS: dict[str, Callable[[Clients, Plan, Transcript], Awaitable[None]]] = {
    "socket": Clients.by_socket,
    "sse": Clients.by_sse,
    "wait": Clients.by_waiting,
    "publish": Clients.by_publishing,
    "request": Clients.by_requesting,
    "capped": Clients.by_following,
}
MIX = ("socket",) * 4 + ("sse",) * 2 + ("publish",) * 2 + ("wait", "request")


def _last(transcript: Transcript) -> int:
    return transcript.events[-1]["seq"] if transcript.events else 0


def _has_closed(transcript: Transcript) -> bool:
    return any(event["type"] == "case_closed" for event in transcript.events or ())


def _note(plan: Case, transcript: Transcript, event: Json) -> bool:
    """True once the client's case has closed."""
    assert transcript.events is not None
    transcript.events.append(event)
    if event["type"] == "case_closed":
        return True
    if len(transcript.events) == plan.hop_after:
        raise Interrupted
    return False


def _body(response: httpx2.Response) -> Json:
    if response.status_code == 500:
        raise Refused(response.text)
    body: Json = response.json()
    if not response.is_success:
        raise _failure(body)
    return body


def _failure(body: Json) -> Exception:
    return Interrupted() if body["error"]["code"] == "unavailable" else Refused(body["error"])

"""People who answer approvals: two at once on different gateways, and each of them twice."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import httpx2

from benchmarks.chaos.clients import PASSING, SILENCE_S
from benchmarks.chaos.evidence import Answer, Errand, Json, Payment
from benchmarks.chaos.journal import Journal
from benchmarks.chaos.ledger import Ledger
from magi_shared.jobs import cancel
from testbed.sockets import socket_to

_PAUSE_S = 0.5
_ALONE_S = 2
"""Time enough for a payment to be made, if one person could do that."""

Headers = dict[str, str]
Way = Callable[[str, Headers, str, Json], Awaitable[str]]
"""Sends a decision on an approval to a gateway. Gives "accepted", or the refusal's code."""


class Approvers:
    def __init__(
        self, gateways: Sequence[str], http: httpx2.AsyncClient, ledger: Ledger, journal: Journal
    ) -> None:
        self._ledger, self._journal = ledger, journal
        self._gateways, self._http = gateways, http
        self._people: list[Headers] = []

    async def hire(self) -> None:
        for owner in ("first", "second"):
            wanted = {"owner": owner, "scopes": ["approve"]}
            made = await self._http.post(f"{self._gateways[0]}/api/v1/keys", json=wanted)
            self._people.append({"Authorization": f"Bearer {made.json()['key']}"})

    async def attend(self, errand: Errand, following: Awaitable[None]) -> None:
        """Answer whatever the errand waits for, as long as its client is `following` it."""
        async with asyncio.TaskGroup() as answering:
            watching = asyncio.create_task(self._watch(errand, answering))
            try:
                await following
            finally:
                await cancel(watching)

    async def _watch(self, errand: Errand, answering: asyncio.TaskGroup) -> None:
        payments, met = {payment.payee: payment for payment in errand.payments}, set()
        while True:
            for url in self._gateways:
                await asyncio.sleep(_PAUSE_S)
                for pending in await self._waiting(url, errand.case_id):
                    if pending["id"] not in met:
                        met.add(pending["id"])
                        payment = payments[pending["input"]["payee"]]
                        answering.create_task(self._race(pending["id"], payment, errand.people))

    async def _waiting(self, url: str, case_id: str) -> list[Json]:
        with suppress(*PASSING):
            found = await self._http.get(f"{url}/api/v1/approvals?case_id={case_id}", timeout=3)
            return list(found.json().get("approvals", ()))
        return []

    async def _race(self, approval_id: str, payment: Payment, people: int) -> None:
        self._note_if_paid(payment)
        if people > 1 and payment.amount % 2:
            # One person alone, on both gateways at once and in both ways.
            await asyncio.gather(
                *(self._answer(approval_id, payment, 0, 0, turn) for turn in (0, 1))
            )
            await asyncio.sleep(_ALONE_S)
            self._note_if_paid(payment)
        for again in range(2):
            await asyncio.gather(
                *(
                    self._answer(approval_id, payment, n, again, n)
                    for n in range(len(payment.voices))
                )
            )

    def _note_if_paid(self, payment: Payment) -> None:
        if self._ledger.has_paid(payment.payee):
            self._journal.note("unasked", payment.payee)

    async def _answer(self, id: str, payment: Payment, person: int, again: int, turn: int) -> None:
        approved, reason = payment.voices[person], f"person {person}, answer {again}"
        way: Way = self._by_socket if turn else self._by_http
        while True:
            outcome, url = "unavailable", self._gateways[turn % len(self._gateways)]
            with suppress(*PASSING):
                async with asyncio.timeout(SILENCE_S):
                    decision = {"approved": approved, "reason": reason}
                    outcome = await way(url, self._people[person], id, decision)
            if outcome != "unavailable":
                self._journal.note("answers", Answer(id, approved, reason, outcome, person))
                return
            turn += 1
            await asyncio.sleep(_PAUSE_S)

    async def _by_http(self, url: str, key: Headers, approval_id: str, decision: Json) -> str:
        path = f"{url}/api/v1/approvals/{approval_id}"
        answer = await self._http.post(path, json=decision, headers=key)
        return "accepted" if answer.is_success else str(answer.json()["error"]["code"])

    async def _by_socket(self, url: str, key: Headers, approval_id: str, decision: Json) -> str:
        async with socket_to(url, close_timeout=0, additional_headers=key) as socket:
            await socket.send("approval", approval_id=approval_id, **decision)
            frame = await socket.receive()
        return "accepted" if frame["type"] == "ack" else str(frame["error"]["code"])

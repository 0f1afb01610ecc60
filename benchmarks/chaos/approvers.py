"""People who answer approvals: two at once on different gateways, and each of them twice."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

import httpx2

from benchmarks.chaos.clients import PASSING, SILENCE_S
from benchmarks.chaos.evidence import Answer, Errand, Json, Payment
from magi_shared.jobs import cancel
from testbed.mcp_server import calls
from testbed.sockets import socket_to

_PAUSE_S = 0.5

Way = Callable[[str, str, Json], Awaitable[str]]
"""Sends a decision on an approval to a gateway. Gives "accepted", or the refusal's code."""


class Approvers:
    def __init__(self, gateways: Sequence[str], http: httpx2.AsyncClient, ledger: Path) -> None:
        self.answers: list[Answer] = []
        self.unasked: list[str] = []
        """Payees who were paid before anyone had answered."""
        self.ledger = ledger
        self._gateways, self._http = gateways, http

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
                        answering.create_task(self._race(pending["id"], payment))

    async def _waiting(self, url: str, case_id: str) -> list[Json]:
        with suppress(*PASSING):
            found = await self._http.get(f"{url}/api/v1/approvals?case_id={case_id}", timeout=3)
            return list(found.json().get("approvals", ()))
        return []

    async def _race(self, approval_id: str, payment: Payment) -> None:
        if any(call.get("payee") == payment.payee for call in calls(self.ledger)):
            self.unasked.append(payment.payee)
        ways = (self._by_http, self._by_socket)
        for again in range(2):
            await asyncio.gather(
                *(
                    self._answer(approval_id, approved, f"person {n}, answer {again}", ways[n], n)
                    for n, approved in enumerate(payment.voices)
                )
            )

    async def _answer(
        self, approval_id: str, approved: bool, reason: str, way: Way, turn: int
    ) -> None:
        while True:
            outcome, url = "unavailable", self._gateways[turn % len(self._gateways)]
            with suppress(*PASSING):
                async with asyncio.timeout(SILENCE_S):
                    outcome = await way(url, approval_id, {"approved": approved, "reason": reason})
            if outcome != "unavailable":
                self.answers.append(Answer(approval_id, approved, reason, outcome))
                return
            turn += 1
            await asyncio.sleep(_PAUSE_S)

    async def _by_http(self, url: str, approval_id: str, decision: Json) -> str:
        answer = await self._http.post(f"{url}/api/v1/approvals/{approval_id}", json=decision)
        return "accepted" if answer.is_success else str(answer.json()["error"]["code"])

    async def _by_socket(self, url: str, approval_id: str, decision: Json) -> str:
        async with socket_to(url, close_timeout=0) as socket:
            await socket.send("approval", approval_id=approval_id, **decision)
            frame = await socket.receive()
        return "accepted" if frame["type"] == "ack" else str(frame["error"]["code"])

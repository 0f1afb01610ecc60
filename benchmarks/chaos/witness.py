"""Copies the case log as it grows, since the archive will take most of it away.

It reads message by message from the leader, and not through the product's own reader.
"""

import asyncio
import json
import time
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle

from nats.aio.client import Client

from benchmarks.chaos.evidence import GARBAGE, Json
from benchmarks.chaos.journal import Journal
from magi_shared.bus.faults import BUS_FAULTS

_PAGE = 200
_PAUSE_S = 0.5
_NO_SUCH_MESSAGE = 10037


class Witness:
    """It takes a connection to each node in turn, so that no partition holds it up for long."""

    def __init__(self, connections: Sequence[Client], journal: Journal) -> None:
        self.claimed: set[str] = set()
        self.closed: dict[str, float] = {}
        """When it saw each case close."""
        self._connections, self._journal = cycle(connections), journal
        self._seq = 0
        self._caught_up = asyncio.Event()

    async def follow(self) -> None:
        for nats in self._connections:
            with suppress(*BUS_FAULTS):
                while True:
                    last = (await _ask(nats, "INFO", {}))["state"]["last_seq"]
                    while self._seq < last and await self._copy_page(nats, last):
                        pass
                    self._caught_up.set()
                    await asyncio.sleep(_PAUSE_S)
            await asyncio.sleep(_PAUSE_S)

    async def catch_up(self) -> None:
        """Twice, since the reading in progress may have begun before the last write."""
        for _ in range(2):
            self._caught_up.clear()
            await self._caught_up.wait()

    async def _copy_page(self, nats: Client, last: int) -> bool:
        """Each request is for the first message from a `seq` on. So a leader that was deposed can
        end the page early, but cannot make a message look deleted."""
        page = range(self._seq + 1, min(self._seq + _PAGE, last) + 1)
        wanted = ({"seq": seq, "next_by_subj": ">"} for seq in page)
        for answer in await asyncio.gather(*(_ask(nats, "MSG.GET", one) for one in wanted)):
            if not (message := answer.get("message")):
                return False
            if message["seq"] > self._seq:
                self._copy(message)
        return True

    def _copy(self, message: Json) -> None:
        self._seq, data = message["seq"], b64decode(message.get("data", ""))
        if data == GARBAGE:
            return
        match message["subject"].split("."):
            case ["magi", "record", case_id, "claim"]:
                self.claimed.add(case_id)
                self._journal.note("claimed", case_id)
            case ["magi", "case", case_id, *rest]:
                self._journal.note("events", {"seq": self._seq} | json.loads(data))
                if rest == ["closed"]:
                    self.closed[case_id] = time.monotonic()


async def closed_in_log(nats: Client) -> set[str]:
    """The closed cases that JetStream still holds."""
    found = await _ask(nats, "INFO", {"subjects_filter": "magi.case.*.closed"})
    return {subject.split(".")[2] for subject in found["state"].get("subjects", ())}


async def _ask(nats: Client, topic: str, query: Json) -> Json:
    reply = await nats.request(f"$JS.API.STREAM.{topic}.CASES", json.dumps(query).encode(), 3)
    answer: Json = json.loads(reply.data)
    if (error := answer.get("error")) and error.get("err_code") != _NO_SUCH_MESSAGE:
        raise ConnectionError(error)
    return answer

"""Several writes to a stream as one atomic batch.

Replicas agree on a batch once, where they would agree on each write in turn. A lone server makes a
file store for every batch, which costs far more than the writes, so it is never sent one.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from nats.aio.msg import Msg
from pydantic_core import to_json

from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.jetstream_rpc import JetStreamRpc

_ID = "Nats-Batch-Id"


class Write(NamedTuple):
    subject: str
    data: bytes
    after: int | None = 0
    """The last entry on the subject or `chain`. None for what follows another of its batch."""
    chain: str | None = None


def expecting(after: int | None, chain: str | None) -> dict[str, str]:
    """The headers that make a write conditional."""
    if after is None:
        return {}
    headers = {"Nats-Expected-Last-Subject-Sequence": str(after)}
    return headers | {"Nats-Expected-Last-Subject-Sequence-Subject": chain} if chain else headers


def came_in_batch(message: Msg) -> bool:
    """Then the rest of its batch is stored too."""
    return _ID in (message.headers or ())


class Batches:
    def __init__(self, rpc: JetStreamRpc, stream: str) -> None:
        self.in_use = False
        self._rpc, self._stream = rpc, stream

    async def use_if_replicated(self) -> None:
        """A stream that may not be changed does without."""
        info = await self._rpc.call(f"$JS.API.STREAM.INFO.{self._stream}")
        if (config := info.get("config", {})).get("num_replicas", 1) == 1:
            return
        if not config.get("allow_atomic"):
            wanted = to_json(config | {"allow_atomic": True})
            with suppress(*BUS_FAULTS):
                info = await self._rpc.call(f"$JS.API.STREAM.UPDATE.{self._stream}", wanted)
        self.in_use = info.get("config", {}).get("allow_atomic", False)

    async def append(self, writes: Sequence[Write]) -> int | None:
        if not self.in_use or len(writes) < 2:
            return None
        id = uuid4().hex
        with suppress(*BUS_FAULTS):
            for number, (subject, data, after, chain) in enumerate(writes, 1):
                headers = expecting(after, chain) | {_ID: id, "Nats-Batch-Sequence": str(number)}
                if number < len(writes):
                    await self._rpc.nats.publish(subject, data, headers=headers)
            answer = await self._rpc.call(subject, data, headers | {"Nats-Batch-Commit": "1"})
            return None if "error" in answer else int(answer["seq"])
        return None

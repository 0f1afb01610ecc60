"""Whether NATS has a disk to write to.

Once a write to a stream has failed, the server stores nothing more there until it is restarted,
and leaves each write unanswered. So the fault has to be asked for.
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.bus.jetstream_rpc import JetStreamRpc
from magi_shared.bus.streams import CASES, WORK
from magi_shared.contract.errors import Refusal

_RESERVED_SHARE, _LARGEST_RESERVE = 0.02, 256 << 20
_CHECK_S = 2
_CLUSTER_UNAVAILABLE = 10008
_NO_SUCH_ENTRY = to_json({"seq": 1 << 60, "no_erase": True})
_DISK_ERRORS = ("no space left on device", "disk quota exceeded", "not enough space on the disk")

NO_LEADER = "The case log has no leader: most NATS servers are down, cut off or out of disk"
LASTING_SILENCE = "If this lasts, most NATS servers are down, cut off or out of disk"


class DiskFull(Refusal):
    """It has no `Retry-After`, since it takes a person to mend and no gate should wait for one."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


def reserve_of(total_bytes: int) -> int:
    """New cases may not use this much, which is for open cases to finish and for deletions."""
    return min(int(total_bytes * _RESERVED_SHARE), _LARGEST_RESERVE)


def shortage_in(folder: Path) -> str | None:
    total, _, free = shutil.disk_usage(folder)
    if free >= (reserve := reserve_of(total)):
        return None
    return (
        f"The disk of MAGI's data folder is full: it has {free / 1e6:.1f} MB free, and new cases "
        f"need {reserve / 1e6:.1f} MB. Free some space"
    )


def _has_no_leader(info: dict[str, Any]) -> bool:
    if error := info.get("error"):
        return bool(error.get("err_code") == _CLUSTER_UNAVAILABLE)
    return info["config"]["num_replicas"] > 1 and not info.get("cluster", {}).get("leader")


class Disk:
    """`folder` is the store of an embedded server. Another server's disk cannot be measured."""

    def __init__(self, rpc: JetStreamRpc, folder: Path | None) -> None:
        self._rpc, self._folder = rpc, folder
        self._failed_writes: dict[str, str | None] = {}
        self._checked_at = time.monotonic()
        self.leaderless = False
        """All that a cluster shows of its servers' disks. It is also true during an election."""

    def not_ready(self) -> str | None:
        return self.fault() or (NO_LEADER if self.leaderless else None)

    def fault(self) -> str | None:
        """Why no new case can be stored, as far as is known without asking the server."""
        shortage = shortage_in(self._folder) if self._folder else None
        return shortage or self._failed_writes.get(CASES) or self._failed_writes.get(WORK)

    async def require_room(self) -> None:
        if any(self._failed_writes.values()) or time.monotonic() - self._checked_at > _CHECK_S:
            await self.check()
        if fault := self.fault():
            raise DiskFull(fault)

    async def check(self, streams: Sequence[str] = (CASES, WORK)) -> str | None:
        """Ask the server whether it has stopped writing to any of these streams, and why."""
        self._checked_at = time.monotonic()
        found = await asyncio.gather(*map(self._failed_write, streams))
        self._failed_writes |= dict(zip(streams, found, strict=True))
        return next(filter(None, found), None)

    async def watch(self) -> None:
        """Keep `fault` current."""
        while True:
            await asyncio.sleep(_CHECK_S)
            with suppress(*BUS_FAULTS):
                await self.check()

    @asynccontextmanager
    async def unless_stuck(self) -> AsyncIterator[None]:
        """Ends the block with `DiskFull` if NATS stops storing, when no deadline could end it."""

        async def end_when_stuck() -> str:
            while True:
                await asyncio.sleep(_CHECK_S)
                with suppress(*BUS_FAULTS):
                    if fault := await self.check():
                        block.reschedule(0)
                        return fault

        watching = asyncio.create_task(end_when_stuck())
        try:
            async with asyncio.timeout(None) as block:
                yield
        except TimeoutError:
            if not block.expired():
                raise
            raise DiskFull(watching.result()) from None
        finally:
            watching.cancel()

    async def _failed_write(self, stream: str) -> str | None:
        info = await self._rpc.call(f"$JS.API.STREAM.INFO.{stream}")
        if stream == CASES:
            self.leaderless = _has_no_leader(info)
        if "error" in info or info["config"]["num_replicas"] > 1:
            # A replica that cannot write drops out of its group, and tells no client why.
            return None
        # A deletion is answered with the stream's last failure, even if it has nothing to delete.
        answer = await self._rpc.call(f"$JS.API.STREAM.MSG.DELETE.{stream}", _NO_SUCH_ENTRY)
        said = answer.get("error", {}).get("description", "").lower()
        if not (cause := next((words for words in _DISK_ERRORS if words in said), None)):
            return None
        mend = "Free some space" if self._folder else "Free some space, then restart nats-server"
        return f"NATS has stopped storing, because its disk filled up ({cause}). {mend}"

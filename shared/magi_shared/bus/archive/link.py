"""What ties a case log to its archive: a mark in the log, and the stream's format."""

from typing import Any, NamedTuple

from nats.js.errors import APIError
from pydantic_core import to_json

from magi_shared.bus import streams, subjects
from magi_shared.bus.archive.archive import Archive
from magi_shared.bus.archive.objects import Objects, storage_at
from magi_shared.bus.archive.whereabouts import Whereabouts
from magi_shared.bus.jetstream_rpc import JetStreamRpc
from magi_shared.bus.log import Log
from magi_shared.contract.base import Frozen
from magi_shared.contract.request import new_id
from magi_shared.settings import Settings

_LONGEST_GRACE_S = 1
_BLOCK_ENTRIES = 30_000
"""More than one of the server's 8 MB files holds."""


class Mark(Frozen):
    id: str
    """The archive's."""
    through: int = 0
    """Nothing after this sequence has been moved. It is raised before a move begins."""
    hurry_through: int = 0
    """Closed cases up to here are to move now, whatever their age. See `hurry_past`."""


class StoredMark(NamedTuple):
    seq: int
    mark: Mark


class Link:
    def __init__(self, rpc: JetStreamRpc, url: str, settings: Settings) -> None:
        self.objects = Objects(storage_at(url, settings))
        self.after_s = settings.archive_after_days * 86_400
        self.grace_s = min(_LONGEST_GRACE_S, self.after_s)
        """A case that is seen open stays in JetStream this much longer, whatever the clocks say."""
        self._rpc, self._log = rpc, Log(rpc)
        self.whereabouts = Whereabouts(self._log, self.grace_s)
        self._in_use: Archive | None = None

    async def archive(self) -> Archive | None:
        """None until something has been moved."""
        if not self._in_use and (found := await self.mark()) and found.mark.through:
            self._in_use = Archive(self.objects, found.mark.id)
        return self._in_use

    async def mark(self) -> StoredMark | None:
        while not (entry := await self._log.last(subjects.ARCHIVE_MARK)):
            if not (id := (await self._stream("INFO"))["metadata"].get(streams.HAS_ARCHIVE)):
                return None
            # It went with the log's tail, as in a power cut. The archive must not be forgotten.
            await self.set_mark(Mark(id=id, through=await self._log.last_seq()), after=0)
        return StoredMark(entry.seq, Mark.model_validate_json(entry.data))

    async def moved_through(self) -> int:
        found = await self.mark()
        return found.mark.through if found else 0

    async def begin(self) -> Archive:
        """The archive to write to. Only a log that has moved nothing may start a new one."""
        while not (found := await self.mark()):
            await self.set_mark(Mark(id=new_id()), after=0)
        if not found.mark.through:
            await self.objects.begin(found.mark.id)
        await self.objects.head(found.mark.id)
        return Archive(self.objects, found.mark.id)

    async def announce(self, through: int) -> None:
        while (found := await self.mark()) and found.mark.through < through:
            await self.set_mark(found.mark.model_copy(update={"through": through}), after=found.seq)

    async def hurry_past(self, seq: int) -> None:
        """For a moved case that is being deleted, whose last entry that is.

        Its bytes are still in a file of the server's, which is rewritten only once most of it has
        gone. So the cases that follow it have to move too.
        """
        end = seq + _BLOCK_ENTRIES
        while (found := await self.mark()) and max(
            found.mark.through, found.mark.hurry_through
        ) < end:
            await self.set_mark(
                found.mark.model_copy(update={"hurry_through": end}), after=found.seq
            )

    async def set_mark(self, mark: Mark, *, after: int) -> None:
        data = mark.model_dump_json().encode()
        if seq := await self._log.append(subjects.ARCHIVE_MARK, data, after=after):
            await self._log.purge(subjects.ARCHIVE_MARK, before=seq)

    async def provision(self) -> None:
        config = await self._stream("INFO")
        if subjects.ARCHIVE not in config["subjects"]:
            wider = [*config["subjects"], subjects.ARCHIVE]
            await self._stream("UPDATE", config | {"subjects": wider})

    async def shut_out_the_unaware(self, id: str) -> None:
        """From now on a release or a replica that would not look in the archive cannot start."""
        config = await self._stream("INFO")
        format = max(streams.ARCHIVING_FORMAT, int(config["metadata"]["magi.format"]))
        marked = config["metadata"] | {"magi.format": str(format), streams.HAS_ARCHIVE: id}
        await self._stream("UPDATE", config | {"metadata": marked})

    async def _stream(self, action: str, config: object = None) -> dict[str, Any]:
        """As plain JSON, so that no option which nats-py does not know is lost."""
        body = to_json(config) if config else b""
        answer = await self._rpc.call(f"$JS.API.STREAM.{action}.{streams.CASES}", body)
        if error := answer.get("error"):
            APIError.from_error(error)
        return dict(answer["config"])

"""Attachments, each stored once however many cases use it, and kept while any of them is."""

import hashlib
from collections.abc import Sequence

from pydantic_core import to_json

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.attachments import MAX_ATTACHED_BYTES, Attached
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import is_id
from magi_shared.stores.blobs import Blob, Blobs

UPLOADS = subjects.work("*", "uploaded")


class Attachments:
    def __init__(self, work: Log) -> None:
        self._work, self._blobs = work, Blobs(work)

    async def put(self, owner: str, name: str, media_type: str, data: bytes) -> Attached:
        sha256 = hashlib.sha256(data).hexdigest()
        id = hashlib.sha256(to_json([owner, name, sha256])).hexdigest()[:32]
        attached = Attached(
            id=id, name=name, media_type=media_type, size=len(data), sha256=sha256, owner=owner
        )
        await self._blobs.put(_shelf(id), data)
        await self._work.add(_subject(id, "uploaded"), attached.model_dump_json().encode())
        return attached

    async def find(self, id: str) -> Attached | None:
        entry = await self._work.last(_subject(id, "uploaded")) if is_id(id) else None
        return Attached.model_validate_json(entry.data) if entry else None

    async def owned(self, id: str, owner: str) -> Attached:
        if not (attached := await self.find(id)) or attached.owner != owner:
            raise Refusal("invalid_request", f"You have no attachment {quote(id)}. Upload it")
        return attached

    async def read(self, attached: Attached) -> bytes:
        blob = Blob(sha256=attached.sha256, size=attached.size)
        return await self._blobs.get(_shelf(attached.id), blob)

    async def hold(self, case_id: str, owner: str, ids: Sequence[str]) -> int:
        """Keep them for a case, or refuse it. Gives their size."""
        size = sum([(await self.owned(id, owner)).size for id in ids])
        if size > MAX_ATTACHED_BYTES:
            raise Refusal("too_large", "The attachments are over the limit of 20 MiB in all")
        for id in ids:
            await self._work.append(subjects.work(case_id, f"attached.{id}"), id.encode())
            await self._work.append(_subject(id, f"held.{case_id}"), b"")
        return size

    async def holders(self, id: str) -> list[str]:
        """The ids of the cases that use it, oldest first."""
        held = self._work.read(_subject(id, "held.*"))
        return [entry.subject.rpartition(".")[2] async for entry in held]

    async def release(self, case_id: str) -> None:
        """For a case that is being deleted."""
        held = self._work.read(subjects.work(case_id, "attached.*"))
        for id in [entry.data.decode() async for entry in held]:
            await self._work.purge(_subject(id, f"held.{case_id}"))
            await self.drop_if_unused(id)

    async def drop_if_unused(self, id: str) -> None:
        if not await self._work.last(_subject(id, "held.*")):
            await self._work.purge(_subject(id, ">"))


def _shelf(id: str) -> str:
    """Stands where a case's id would, and can be no case's."""
    return f"attachment={id}"


def _subject(id: str, rest: str) -> str:
    return subjects.work(_shelf(id), rest)

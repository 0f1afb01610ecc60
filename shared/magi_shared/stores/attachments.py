"""Attachments, each stored once however many cases use it, and kept while any of them is."""

import hashlib
from collections.abc import Sequence

from pydantic_core import to_json

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.attachments import MAX_ATTACHED_BYTES, Attached
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import is_id
from magi_shared.stores.blobs import Blob, Blobs

UPLOADS = subjects.work("*", "uploaded")
KEEP_S = 86_400
"""How long an upload waits for a case to take it up."""


class Attachments:
    def __init__(self, work: Log) -> None:
        self._work, self._blobs = work, Blobs(work)

    async def put(self, owner: str, name: str, media_type: str, data: bytes) -> Attached:
        sha256 = hashlib.sha256(data).hexdigest()
        id = hashlib.sha256(to_json([owner, name, sha256])).hexdigest()[:32]
        attached = Attached(
            id=id, name=name, media_type=media_type, size=len(data), sha256=sha256, owner=owner
        )
        record = attached.model_dump_json().encode()
        # Announced first, so that from here on no deletion starts. One that has started takes
        # all that came before it, so then everything is written again.
        await self._work.add(_subject(id, "uploaded"), record)
        if again := bool(await self._work.last(_subject(id, "dropping"))):
            await self._work.add(_subject(id, "uploaded"), record)
        await self._blobs.put(_shelf(id), data, again=again)
        return attached

    async def find(self, id: str) -> Attached | None:
        entry = await self._work.last(_subject(id, "uploaded")) if is_id(id) else None
        return Attached.model_validate_json(entry.data) if entry else None

    async def owned(self, id: str, owner: str) -> Attached:
        if not (attached := await self.find(id)) or attached.owner != owner:
            raise _missing(id)
        return attached

    async def read(self, attached: Attached) -> bytes:
        blob = Blob(sha256=attached.sha256, size=attached.size)
        return await self._blobs.get(_shelf(attached.id), blob)

    async def size(self, owner: str, ids: Sequence[str]) -> int:
        """Of those that a request names, or else a refusal of the request."""
        size = sum([(await self.owned(id, owner)).size for id in ids])
        if size > MAX_ATTACHED_BYTES:
            raise Refusal("too_large", "The attachments are over the limit of 20 MiB in all")
        return size

    async def hold(self, case_id: str, ids: Sequence[str]) -> None:
        """Keep them for a case, or refuse it if one has just been deleted."""
        for id in ids:
            await self._work.append(subjects.work(case_id, f"attached.{id}"), id.encode())
            await self._work.append(_subject(id, f"held.{case_id}"), b"")
            dropping = await self._work.last(_subject(id, "dropping"))
            upload = await self._work.last(_subject(id, "uploaded"))
            if not upload or (dropping and dropping.seq > upload.seq):
                await self._work.purge(_subject(id, f"held.{case_id}"))
                raise _missing(id)
            await self._work.append(_subject(id, f"taken.{upload.seq}"), b"")

    async def holders(self, id: str) -> list[str]:
        """The ids of the cases that use it, oldest first."""
        held = self._work.read(_subject(id, "held.*"))
        return [entry.subject.rpartition(".")[2] async for entry in held]

    async def release(self, case_id: str) -> None:
        """For a case that is being deleted."""
        held = self._work.read(subjects.work(case_id, "attached.*"))
        for entry in [entry async for entry in held]:
            await self._work.purge(_subject(id := entry.data.decode(), f"held.{case_id}"))
            await self.drop_if_unused(id, uploaded_by=entry.seq)

    async def drop_if_unused(self, id: str, *, uploaded_by: int = 0) -> None:
        """An upload past the sequence `uploaded_by` stays, until a case has taken it up."""
        if not uploaded_by and (upload := await self._work.last(_subject(id, "uploaded"))):
            uploaded_by = upload.seq
        if await self._is_wanted(id, uploaded_by):
            return
        mark = await self._work.add(_subject(id, "dropping"), b"")
        if await self._is_wanted(id, uploaded_by):
            await self._work.delete(mark, erase=False)
        else:
            await self._work.erase(_subject(id, ">"), before=mark + 1)

    async def waiting_upload(self, id: str) -> int:
        """The sequence of its latest upload, if that still waits for a case. Otherwise 0."""
        if not (upload := await self._work.last(_subject(id, "uploaded"))):
            return 0
        # Past this age, no timer is left that would throw it away.
        age = now() - Attached.model_validate_json(upload.data).ts
        taken = await self._work.last(_subject(id, f"taken.{upload.seq}"))
        return upload.seq if age.total_seconds() < KEEP_S and not taken else 0

    async def _is_wanted(self, id: str, uploaded_by: int) -> bool:
        is_held = await self._work.last(_subject(id, "held.*"))
        return bool(is_held) or await self.waiting_upload(id) > uploaded_by


def _missing(id: str) -> Refusal:
    return Refusal("invalid_request", f"You have no attachment {quote(id)}. Upload it")


def _shelf(id: str) -> str:
    """Stands where a case's id would, and can be no case's."""
    return f"attachment={id}"


def _subject(id: str, rest: str) -> str:
    return subjects.work(_shelf(id), rest)

"""Who has approved what waits for several people, and who has had a say in a case."""

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.events import Signature


class Signatures:
    def __init__(self, log: Log, work: Log) -> None:
        self._log, self._work = log, work

    async def add(self, signature: Signature) -> None:
        """Unless that person has signed it already."""
        await self._log.append(subjects.of(signature), signature.model_dump_json().encode())

    async def on(self, pending_id: str) -> list[Signature]:
        case_id, _, token = pending_id.rpartition("-")
        entries = self._log.read(subjects.signature(case_id, token, "*"))
        return [Signature.model_validate_json(entry.data) async for entry in entries]

    async def note_decider(self, case_id: str, person: str) -> None:
        await self._work.append(_decider(case_id, person), b"")

    async def is_decider(self, case_id: str, person: str) -> bool:
        return await self._work.last(_decider(case_id, person)) is not None


def _decider(case_id: str, person: str) -> str:
    return subjects.work(case_id, f"decider.{person}")

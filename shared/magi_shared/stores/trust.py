"""Labels and calibration policies on the bus."""

from collections.abc import AsyncIterator

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.errors import Refusal
from magi_shared.contract.trust import FORMAT, Label, Policy, Screened, Screening


def policy_of(council: str) -> str:
    return f"magi.trust.policy.{council}"


def _screenings_of(council: str) -> str:
    return f"magi.trust.screening.{council}"


def label_of(case_id: str) -> str:
    """Among the case's own things, so that it is deleted with them."""
    return subjects.work(case_id, "label")


class PolicyStore:
    def __init__(self, log: Log) -> None:
        self._log = log

    async def get(self, council: str) -> Policy | None:
        """Never cached: no ruling may slip past a policy that has been set."""
        entry = await self._log.last(policy_of(council))
        return Policy.model_validate_json(entry.data) if entry else None

    async def all(self) -> dict[str, Policy]:
        ever = [Policy.model_validate_json(e.data) async for e in self._log.read(policy_of("*"))]
        return {policy.council: policy for policy in ever}

    async def set(self, policy: Policy) -> None:
        await self._log.add(policy_of(policy.council), policy.model_dump_json().encode())

    async def remove(self, council: str) -> None:
        await self._log.purge(policy_of(council))
        await self._log.purge(_screenings_of(council))

    async def note(self, policy: Policy, outcome: Screened, *, by_precedent: bool = False) -> None:
        screening = Screening(outcome=outcome, policy=policy.created, by_precedent=by_precedent)
        await self._log.add(_screenings_of(policy.council), screening.model_dump_json().encode())

    async def screenings(self, policy: Policy) -> list[Screening]:
        """The latest under this policy, oldest first. The stream keeps 1,000."""
        entries = self._log.read(_screenings_of(policy.council))
        kept = [Screening.model_validate_json(entry.data) async for entry in entries]
        return [screening for screening in kept if screening.policy == policy.created]


class LabelStore:
    def __init__(self, work: Log) -> None:
        self._log = work

    async def get(self, case_id: str) -> Label | None:
        entry = await self._log.last(label_of(case_id))
        return read_label(entry.data) if entry else None

    async def put_first(self, label: Label) -> None:
        """Unless the case has one."""
        await self._log.append(label_of(label.case_id), label.model_dump_json().encode())

    async def put(self, label: Label) -> None:
        seq = await self._log.add(label_of(label.case_id), label.model_dump_json().encode())
        await self._log.erase(label_of(label.case_id), before=seq)

    async def remove(self, case_id: str) -> None:
        await self._log.erase(label_of(case_id))

    async def since(self, after: int = 0) -> AsyncIterator[tuple[int, Label]]:
        """Oldest first. Where a case comes twice, the later label has replaced the earlier."""
        async for entry in self._log.read(label_of("*"), after):
            yield entry.seq, read_label(entry.data)


def read_label(data: bytes) -> Label:
    label = Label.model_validate_json(data)
    if label.format > FORMAT:
        raise Refusal("unavailable", "A label was stored by a later release. Upgrade MAGI")
    return label

"""The case log in the terms of the domain."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from magi_shared.bus import subjects
from magi_shared.bus.batches import Write
from magi_shared.bus.faults import BUS_FAULTS, StaleRead
from magi_shared.bus.log import Log
from magi_shared.bus.shared_reads import SharedReads
from magi_shared.bus.signals import Signals
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import (
    EVENT,
    Answer,
    CaseClosed,
    CaseOpened,
    Event,
    Handoff,
    Reply,
    Report,
    Resumed,
    Ruled,
    Steer,
    Waiting,
)
from magi_shared.contract.later_keys import require_known
from magi_shared.contract.result import Final, Result, Usage, Wait
from magi_shared.contract.seats import Seat
from magi_shared.domain.case_state import CASE_STATE, CaseState, Claim, Outcome, Tombstone
from magi_shared.stores.attachments import Attachments
from magi_shared.stores.audit import AuditLog
from magi_shared.stores.ledger import spent_on
from magi_shared.waiting import at_most

M = TypeVar("M", bound=BaseModel)

RETENTION = "(retention)"

_HEAD_START = timedelta(seconds=1)
"""For retention to purge a case, before anybody else starts to overwrite it entry by entry."""
_RECHECK_S = 2
_SMALL_CLAIM_BYTES = 16_000
_small_claim = lru_cache(512)(Claim.model_validate_json)


class StoredState(NamedTuple):
    seq: int
    state: CaseState


def _claim_in(data: bytes) -> Claim:
    """The gatekeeper, each seat and the judge all read the same claim, often in one process."""
    return _small_claim(data) if len(data) < _SMALL_CLAIM_BYTES else Claim.model_validate_json(data)


def closing_events(result: Result) -> list[Event]:
    closed = CaseClosed(case_id=result.case_id, data=result)
    return [Ruled(case_id=result.case_id, data=result.final), closed] if result.final else [closed]


class Cases:
    def __init__(self, signals: Signals, log: Log, work: Log, audit: AuditLog) -> None:
        self._signals, self._log, self._work, self._audit = signals, log, work, audit
        self._reads = SharedReads(log)

    async def latest_state(self, case_id: str) -> StoredState | None:
        """The case's latest record."""
        if not (entry := await self._log.last(subjects.state(case_id, "*"))):
            return None
        read = _claim_in if entry.subject.endswith(".claim") else CASE_STATE.validate_json
        return StoredState(entry.seq, read(entry.data))

    async def open_claim(self, case_id: str) -> tuple[int, Claim] | None:
        """For a case known to be stored: its claim and sequence, while there is work to do."""
        if not (entry := await self._reads.last(subjects.state(case_id, "*"))):
            raise StaleRead
        if entry.subject != subjects.state(case_id, "claim"):
            return None
        claim = _claim_in(entry.data)
        require_known(claim.needs)
        return entry.seq, claim

    async def last_claim(self, case_id: str) -> Claim | None:
        """It holds the request, and stays after the case has closed."""
        return await self._last(subjects.state(case_id, "claim"), Claim)

    async def append_state(self, state: CaseState, *, after: int = 0) -> int | None:
        """Put a record on top of the one at `after`. None means that another was first."""
        if isinstance(state, Claim):
            require_known(state.needs)  # Else it would be stored without the keys unknown here.
        return await self._log.append(
            subjects.state(state.case_id, state.kind),
            state.model_dump_json().encode(),
            after=after,
            chain=subjects.state(state.case_id, "*"),
        )

    async def append_once(self, event: Event) -> bool:
        """Store an event that must happen only once. False if it has happened already."""
        stored = await self._log.append(subjects.of(event), event.model_dump_json().encode())
        return stored is not None

    async def open_at_once(self, opening: CaseOpened, handoffs: Iterable[Handoff]) -> bool:
        """The opening with its handoffs. After False, append each by itself."""
        return self._log.batches.in_use and bool(
            await self._log.append_together([_once(opening), *map(_once, handoffs)])
        )

    async def decide(self, state: Claim | Outcome, *, after: int) -> bool:
        """`append_state`, and where the log takes batches, the events that close the case too."""
        if isinstance(state, Outcome) and self._log.batches.in_use:
            record = Write(
                subjects.state(state.case_id, "outcome"),
                state.model_dump_json().encode(),
                after,
                subjects.state(state.case_id, "*"),
            )
            if await self._log.append_together([record, *map(_once, closing_events(state.result))]):
                return True
        return await self.append_state(state, after=after) is not None

    async def answer_for_seat(self, answer: Answer) -> None:
        """Take a seat from its worker and answer in its place, unless it has answered."""
        # On the seat's chain, as its worker writes: a cluster lets two writes that are in flight
        # both pass if their conditions name different subjects.
        chain = subjects.seat(answer.case_id, answer.seat, answer.round, "*")
        subject, data = subjects.of(answer), answer.model_dump_json().encode()
        while True:
            last = await self._log.last(chain)
            if await self._log.last(subject) or await self._log.append(
                subject, data, after=last.seq if last else 0, chain=chain
            ):
                return

    async def opened(self, case_id: str) -> CaseOpened | None:
        return await self._last(subjects.case(case_id, "opened"), CaseOpened)

    async def closed(self, case_id: str) -> CaseClosed | None:
        return await self._last(subjects.case(case_id, "closed"), CaseClosed)

    async def closed_at(self, case_id: str) -> int | None:
        entry = await self._log.last(subjects.case(case_id, "closed"))
        return entry.seq if entry else None

    async def answers(self, case_id: str, seats: Sequence[Seat], round: int = 1) -> list[Answer]:
        """The answers that are in, in the order of the seats."""
        found = await asyncio.gather(
            *(self.event(subjects.seat(case_id, seat.name, round, "answer")) for seat in seats)
        )
        return [event for event in found if isinstance(event, Answer)]

    async def reply(self, case_id: str, token: str) -> Reply | None:
        event = await self.event(subjects.cue(case_id, f"reply.{token}"))
        return event if isinstance(event, Reply) else None

    async def last_pause(self, claim: Claim, seat: Seat) -> Waiting | Resumed | None:
        """The wait that a seat is in, or else the end of its last one."""
        wait = await self.event(subjects.seat(claim.case_id, seat.name, claim.round, "wait"))
        if not isinstance(wait, Waiting):
            return None
        go = await self.event(subjects.seat(claim.case_id, seat.name, claim.round, "go"))
        return go if isinstance(go, Resumed) and go.leg > wait.leg else wait

    async def awaits_worker(self, case_id: str, seat: str, round: int) -> bool:
        """Whether nobody has taken up the seat since it was last handed on."""
        last = await self.event(subjects.seat(case_id, seat, round, "*"))
        return last is None or isinstance(last, Resumed)

    async def end_wait(self, case_id: str) -> None:
        """Say that the case's wait for a person is over, if it had one."""
        if isinstance(wait := await self.event(subjects.case(case_id, "wait.*")), Waiting):
            await self.append_once(Resumed(case_id=case_id, reason=wait.reason, url=wait.url))

    async def is_paused(self, claim: Claim) -> bool:
        if isinstance(steer := await self.event(subjects.cue(claim.case_id, "pace")), Steer):
            return steer.action == "pause"
        return bool(claim.request and claim.request.paused)

    async def spent_by(self, claim: Claim, seat: Seat) -> Usage:
        """By a seat that has not answered, as far as it has said."""
        match await self.event(subjects.seat(claim.case_id, seat.name, claim.round, "cost")):
            case Report(data={"usage": usage}):
                return Usage.model_validate(usage)
        return Usage()

    async def result(self, state: Claim | Outcome) -> Result:
        if isinstance(state, Outcome):
            return state.result
        answers = await self.answers(state.case_id, state.seats, state.round)
        result, answered = state.result_so_far(answers), {answer.seat for answer in answers}
        for seat in (seat for seat in state.seats if seat.name not in answered):
            changes: dict[str, object] = {"usage": result.usage + await self.spent_by(state, seat)}
            match await self.last_pause(state, seat):
                case Waiting(type="waiting", reason=reason, url=url):
                    changes |= {"status": "waiting", "waiting": Wait(reason=reason, url=url)}
            result = result.model_copy(update=changes)
        return result

    async def cancel(self, case_id: str) -> Result | None:
        """None if it was decided first."""
        while undecided := await self.open_claim(case_id):
            seq, claim = undecided
            stopped = {"status": "cancelled", "waiting": None, "proposed": None}
            result = (await self.result(claim)).model_copy(update=stopped)
            if await self.end_early(seq, claim, result):
                return result
        return None

    async def event(self, subject: str) -> Event | None:
        """The last one on a subject."""
        entry = await self._log.last(subject)
        return EVENT.validate_json(entry.data) if entry else None

    async def end_early(self, seq: int, claim: Claim, result: Result) -> bool:
        """End a case with no ruling. False if its claim has been superseded."""
        # It may not have been opened yet, and no case closes unopened.
        await self.append_once(claim.opened_event())
        return await self.append_state(claim.outcome(result), after=seq) is not None

    async def rule(
        self, seq: int, claim: Claim, final: Final, *, signed: bool = False
    ) -> Result | None:
        """Close a case that waits for a ruling. None if something else was first."""
        ruled = {"status": "completed", "final": final, "votes": []}
        outcome = claim.outcome((await self.result(claim)).model_copy(update=ruled))
        outcome = outcome.model_copy(update={"signed": signed})
        return outcome.result if await self.append_state(outcome, after=seq) else None

    async def delete(self, case_id: str, *, by: str, overwrite: bool = True) -> None:
        """Remove a closed case, whole, and leave a tombstone.

        Without `overwrite` its events stay on the disk until those around them have gone too.
        """
        while (stored := await self.latest_state(case_id)) and not isinstance(
            stored.state, Tombstone
        ):
            seq, state = stored
            if not (isinstance(state, Outcome) and await self.closed_at(case_id)):
                raise Refusal("conflict", f"Case {case_id} is still open. Cancel it first")
            tombstone = Tombstone(
                case_id=case_id,
                owner=state.owner,
                conversation_id=state.conversation_id,
                spent=await spent_on(self._log, case_id),
                by=by,
            )
            if deleted_at := await self.append_state(tombstone, after=seq):
                await self._audit.catch_up(deleted_at)
                await self.purge(tombstone, overwrite=overwrite)
                return

    async def erase(self, tombstone: Tombstone, seq: int) -> None:
        """Finish the deletion whose tombstone is at `seq`.

        What the case shows of people goes into the audit log first.
        """
        if tombstone.by == RETENTION and now() - tombstone.ts < _HEAD_START:
            await asyncio.sleep(_HEAD_START.total_seconds())
        await self._audit.catch_up(seq)
        await self.purge(tombstone)

    async def purge(self, tombstone: Tombstone, *, overwrite: bool = True) -> None:
        """The outcome goes last, so a case that still has one is not wholly gone."""
        case_id, remove = tombstone.case_id, self._log.erase if overwrite else self._log.purge
        for subject in (
            subjects.turn(tombstone.owner, tombstone.conversation_id, case_id),
            subjects.state(case_id, "claim"),
            subjects.pending(case_id, "*"),
            subjects.case(case_id),
        ):
            await remove(subject)
        await Attachments(self._work).release(case_id)
        await self._work.erase(subjects.work(case_id))
        await remove(subjects.state(case_id, "outcome"))

    async def until_closed(
        self, case_id: str, *, or_waiting: bool = False, just_seen_open: bool = False
    ) -> Result | None:
        """Wait for a case to close, through any outage. None means that it was deleted."""
        signs = ("closed", "wait.*", "seat.*.*.wait") if or_waiting else ("closed",)
        async with self._signals.of(case_id, signs) as signalled:
            if just_seen_open:
                await at_most(_RECHECK_S, signalled)
            while True:
                signalled.clear()
                with suppress(*BUS_FAULTS):
                    match await self.latest_state(case_id):
                        case StoredState(_, Outcome() as outcome) if await self.closed_at(case_id):
                            return outcome.result
                        case StoredState(_, Tombstone()):
                            return None
                        case StoredState(_, Claim() as claim) if or_waiting:
                            if (result := await self.result(claim)).waiting:
                                return result
                await at_most(_RECHECK_S, signalled)

    async def _last(self, subject: str, kind: type[M]) -> M | None:
        entry = await self._log.last(subject)
        return kind.model_validate_json(entry.data) if entry else None


def _once(event: Event) -> Write:
    return Write(subjects.of(event), event.model_dump_json().encode())

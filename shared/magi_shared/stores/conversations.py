"""Conversations. The log keeps only the order of their turns; what was said is in the cases."""

from collections.abc import AsyncIterator

from magi_shared.bus import subjects
from magi_shared.bus.log import Log
from magi_shared.contract.base import now
from magi_shared.contract.errors import Problem, Refusal
from magi_shared.contract.result import voted_final
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import Cases, StoredState

Turn = Claim | Outcome

_NO_RULING = (
    "A follow-up asks about a ruling, and this conversation has none. "
    "Ask in judge mode first, and pass that case's conversation_id"
)


class Conversations:
    def __init__(self, log: Log, cases: Cases) -> None:
        self._log, self._cases = log, cases

    async def join(self, claim: Claim) -> None:
        """Give a case its place. One that names no conversation starts its own, at no cost."""
        if claim.request and claim.request.conversation_id:
            subject = subjects.turn(claim.owner, claim.conversation_id, claim.case_id)
            await self._log.append(subject, claim.case_id.encode())

    async def before(self, claim: Claim) -> AsyncIterator[Turn]:
        """The turns that precede a case, newest first."""
        if claim.request and claim.request.conversation_id:
            async for turn in self.turns(claim.owner, claim.conversation_id, claim.case_id):
                yield turn

    async def turns(
        self, owner: str, conversation_id: str, before: str | None = None
    ) -> AsyncIterator[Turn]:
        """Newest first, and read only as far as the caller goes."""
        order = await self._order(owner, conversation_id)
        for case_id in reversed(
            list(order)[: list(order).index(before)] if before in order else order
        ):
            if turn := await self._turn(owner, conversation_id, case_id):
                yield turn

    async def lack_of_ruling(self, claim: Claim) -> Problem | None:
        """Why a follow-up has nothing to ask about. A ruling that is still to come counts."""
        request = claim.request
        if not request or request.mode != "followup":
            return None
        if request.conversation_history and not request.about:
            return None
        async for turn in self.before(claim):
            if request.about in (None, turn.case_id) and _is_ruling(turn):
                return None
        message = _NO_RULING
        if request.about:
            message = f"Case {request.about} is no ruling in this conversation, or is no longer"
        return Problem(code="invalid_request", message=message)

    async def clear(self, owner: str, conversation_id: str, *, by: str) -> None:
        """Delete the chat and follow-up turns, and let go of the others, which stay as cases."""
        order = await self._order(owner, conversation_id)
        chatter = []
        for case_id in order:
            turn = await self._turn(owner, conversation_id, case_id)
            if isinstance(turn, Claim):
                raise Refusal("conflict", f"Case {case_id} is still open. Cancel it first")
            if turn and turn.result.mode in ("chat", "followup"):
                chatter.append(case_id)
        for case_id in chatter:
            await self._cases.until_closed(case_id)
            await self._cases.delete(case_id, by=by)
        await self._log.append(subjects.cleared(owner, conversation_id), now().isoformat().encode())
        newest = max(order.values(), default=0)
        await self._log.purge(subjects.turn(owner, conversation_id, "*"), before=newest + 1)

    async def _order(self, owner: str, conversation_id: str) -> dict[str, int]:
        """The turns' case ids, oldest first, each with its sequence."""
        joined = self._log.read(subjects.turn(owner, conversation_id, "*"))
        order = {entry.data.decode(): entry.seq async for entry in joined}
        if conversation_id in order or await self._log.last(
            subjects.cleared(owner, conversation_id)
        ):
            return order
        # The first turn may be a case that named no conversation, and so lent it its id.
        return {conversation_id: 0} | order

    async def _turn(self, owner: str, conversation_id: str, case_id: str) -> Turn | None:
        match await self._cases.latest_state(case_id):
            case StoredState(_, Claim() | Outcome() as turn):
                if (turn.owner, turn.conversation_id) == (owner, conversation_id):
                    return turn
        return None


def _is_ruling(turn: Turn) -> bool:
    if isinstance(turn, Outcome):
        return voted_final(turn.result) is not None
    return turn.request is not None and turn.request.mode == "judge"

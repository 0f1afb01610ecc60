"""What the case log says that people did, and whether the audit log is whole. Pure."""

from magi_shared.contract.audit import Action, AuditEntry, Deed
from magi_shared.contract.events import ApprovalResponse, CaseOpened, Event, Signature
from magi_shared.domain.case_state import CaseState, Outcome, Tombstone

_ACTIONS: dict[str | None, Action] = {"approve": "approved", "reject": "denied", None: "denied"}
_AFTER_A_WAIT = ("person", "expiry")


def deed_in(fact: Event | CaseState) -> Deed | None:
    """An option's name is a case's text, so a deed says only that one was chosen."""

    def deed(action: Action, by: str, **about: str | None) -> Deed:
        given = {key: value for key, value in about.items() if value}
        return Deed(ts=fact.ts, action=action, by=by, case_id=fact.case_id, about=given)

    match fact:
        case CaseOpened(request=request) if request:
            council = request.council if request.mode in ("judge", "auto") else None
            agent, parent = request.agent, fact.parent_case_id
            return deed(
                "asked", fact.owner, mode=request.mode, council=council, agent=agent, parent=parent
            )
        case Signature():
            return deed(_ACTIONS.get(fact.answer, "chose"), fact.by, signed=fact.pending_id)
        case ApprovalResponse(signed=False):
            return deed(
                "approved" if fact.approved else "denied", fact.by, approval=fact.approval_id
            )
        case Outcome(result=result) if (later := result.overruling) and result.ruling:
            return deed("overruled", later.by, council=result.council, to=result.ruling.verdict)
        case Outcome(result=result) if result.final and result.final.decided_by in _AFTER_A_WAIT:
            if not fact.signed:
                action = _ACTIONS.get(result.final.answer, "chose")
                return deed(action, result.final.by or "(expiry)", council=result.council)
        case Tombstone():
            return deed("deleted", fact.by or "(unknown)", owner=fact.owner)
    return None


class ChainCheck:
    """It is given the entries newest first, and notes each gap and each change."""

    def __init__(self, total: int) -> None:
        self.faults: list[str] = []
        self._due, self._hash = total, None if total else ""

    def take(self, entry: AuditEntry) -> None:
        self._expect(entry.seq)
        if entry.digest() != entry.sha256 or self._hash not in (None, entry.sha256):
            self.faults.append(f"Entry {entry.seq} has been changed, or one beside it taken out")
        self._due, self._hash = entry.seq - 1, entry.previous

    def finish(self) -> None:
        self._expect(0)
        if self._hash:
            self.faults.append("The first entry follows one that is missing")

    def _expect(self, seq: int) -> None:
        if seq != self._due:
            which = (
                f"Entry {self._due} is"
                if seq + 1 == self._due
                else f"Entries {seq + 1} to {self._due} are"
            )
            self.faults.append(f"{which} missing")
            self._hash = None

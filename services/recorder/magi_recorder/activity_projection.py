"""From the log's events to handoffs, activity and spend. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from magi_recorder.rows import Row
from magi_shared.contract import events
from magi_shared.contract.events import Event
from magi_shared.contract.items import Input, Item, Removed
from magi_shared.contract.queries import ActivityType, Pause
from magi_shared.domain.case_state import CaseState, Claim, Outcome, Tombstone
from magi_shared.domain.ledger import LedgerLine, with_event

Fact = CaseState | Event | Item | Removed | Pause

_TEXT_CHARS = 300
WAITS_FOR = {
    "approval": "Waits for an approval",
    "question": "Waits for the answer to its question",
    "browser": "Waits for a tool in the browser",
    "case": "Waits for another agent or the council",
    "paused": "Its case is paused",
}


def account_of(fact: Fact) -> str | None:
    """What its rows are kept under: a case's id or, for routing, one that no case can have."""
    if isinstance(fact, Item | Removed):
        return f"input/{fact.id}" if isinstance(fact, Input | Removed) and fact.spent else None
    return None if isinstance(fact, Pause) else fact.case_id


class ActivityProjection:
    """Opened with the rows of the accounts that a batch touches, which it then holds anew."""

    def __init__(
        self, handoffs: Iterable[Row], ledger: Iterable[Row], closed: Iterable[str]
    ) -> None:
        self.activity: list[Row] = []
        self._handoffs: dict[str, list[Row]] = defaultdict(list)
        self._lines: dict[str, Sequence[LedgerLine]] = defaultdict(tuple)
        self._owners: dict[str, str | None] = {}
        self._closed = set(closed)
        self._seq = 0
        for row in handoffs:
            self._handoffs[row["case_id"]].append(row)
        for row in ledger:
            self._lines[row["case_id"]] = [*self._lines[row["case_id"]], LedgerLine(**row)]
            self._owners[row["case_id"]] = row["owner"]

    @property
    def handoffs(self) -> list[Row]:
        return [row for rows in self._handoffs.values() for row in rows]

    @property
    def ledger(self) -> list[Row]:
        return [
            dict(line, case_id=account, owner=self._owners.get(account))
            for account, lines in self._lines.items()
            for line in lines
        ]

    def enter(self, seq: int, fact: Fact) -> None:
        self._seq = seq
        match fact:
            case Claim():
                pass
            case Outcome(result=result):
                self._closed.add(fact.case_id)
                why = result.error.message if result.error else "The case closed without it"
                for row in self._open(fact.case_id):
                    text = "The case was cancelled" if result.status == "cancelled" else why
                    self._end(row, "failed", text, fact.ts)
            case Tombstone():
                self._closed.add(fact.case_id)
                self._handoffs.pop(fact.case_id, None)
                self._lines[fact.case_id], self._owners[fact.case_id] = fact.spent, fact.owner
            case Pause(agent=agent, by=by):
                said = f"{'Paused' if fact.paused else 'Resumed'} by {by}"
                self._note(fact.ts, agent, "status_change", None, said)
            case Item() | Removed():
                self._item(fact)
            case _:
                # What a late worker spent was spent, though its answer does not count.
                self._lines[fact.case_id] = with_event(self._lines[fact.case_id], fact)
                if fact.case_id not in self._closed:
                    self._event(fact)

    def _item(self, item: Item | Removed) -> None:
        if isinstance(item, Input | Removed):
            if item.spent and (account := account_of(item)):
                self._lines[account] = [
                    LedgerLine(**dict(item.spent), seat=item.spent.agent, round=1)
                ]
                self._owners[account] = item.owner
        elif item.made and item.version == 1:
            said = f"Made {item.id}: {item.title}"
            self._note(item.created, item.by, "milestone", item.case_id, said, item_id=item.id)

    def _event(self, event: Event) -> None:
        if isinstance(event, events.Handoff):
            self._handoff(event)
            return
        if not (row := next(iter(self._open(event.case_id, event)), None)):
            return

        def note(type: ActivityType, text: str) -> None:
            self._note(event.ts, row["to_agent"], type, event.case_id, text)

        match event:
            case events.AgentStart():
                if not row["started"] and row["intent"] != "resume":
                    note("task_start", f"Took up {row['id']} ({row['intent']})")
                row.update(stage="working", started=row["started"] or event.ts)
            case events.Waiting(reason=reason):
                row.update(stage="blocked", result=WAITS_FOR.get(reason, "Waits"))
                note("blocked", row["result"])
            case events.Resumed():
                note("unblocked", "Goes on")
            case events.InputRequest(source="question" | "case"):
                note("message", f"Asked: {event.content}")
            case events.InputResponse(output=str(answer)):
                note("message", f"{event.by} answered: {answer}")
            case events.Steer(content=str(content)):
                note("message", f"{event.by} said: {content}")
            case events.Verdict() | events.Response() | events.NoResponse():
                done, text = _ending(event)
                self._end(row, "completed" if done else "failed", text, event.ts)
                note("task_end" if done else "error", text)

    def _handoff(self, handoff: events.Handoff) -> None:
        for row in self._open(handoff.case_id, handoff):
            self._end(row, "completed", f"Waited, and went on as {handoff.id}", handoff.ts)
        self._handoffs[handoff.case_id].append(
            handoff.model_dump(exclude={"type", "ts", "mode", "leg"})
            | {"seq": self._seq, "status": "dispatching", "stage": "queued", "created": handoff.ts}
            | dict.fromkeys(("result", "started", "ended"))
        )
        if handoff.leg == 1:
            said = f"{handoff.from_agent} → {handoff.to_agent}: {handoff.intent} ({handoff.id})"
            self._note(
                handoff.ts, handoff.to_agent, "handoff", handoff.case_id, said, handoff.from_agent
            )

    def _open(self, case_id: str, event: Event | None = None) -> list[Row]:
        """Of the event's seat, if it has one."""
        seat = getattr(event, "seat", None)
        return [
            row
            for row in self._handoffs.get(case_id, ())
            if row["status"] == "dispatching"
            and (not seat or (row["seat"], row["round"]) == (seat, getattr(event, "round", 1)))
        ]

    def _end(self, row: Row, status: str, result: str, at: datetime) -> None:
        row.update(status=status, stage="ended", result=result[:_TEXT_CHARS], ended=at)

    def _note(
        self,
        ts: datetime,
        agent: str,
        type: ActivityType,
        case_id: str | None,
        text: str,
        sender: str | None = None,
        item_id: str | None = None,
    ) -> None:
        self.activity.append(
            {"seq": self._seq, "ts": ts, "agent": agent, "type": type, "text": text[:_TEXT_CHARS]}
            | {"case_id": case_id, "sender": sender, "item_id": item_id}
        )


def _ending(answer: events.Answer) -> tuple[bool, str]:
    """Whether the seat did its work, and what came of it."""
    if isinstance(answer, events.Verdict):
        return not answer.data.error, f"{answer.data.answer}: {answer.data.reasoning}"
    if isinstance(answer, events.Response):
        return True, answer.content
    return False, answer.error.message

"""Routing, a person's word on an input or a todo, and what each leads to. Pure."""

from collections.abc import Mapping

from magi_shared.contract.base import now
from magi_shared.contract.drafts import keyword
from magi_shared.contract.errors import Problem, Refusal, quote
from magi_shared.contract.inbox import GATEKEEPER, Confirmation, Intent, TodoAnswer
from magi_shared.contract.items import Handed, Input, Todo
from magi_shared.contract.request import new_id
from magi_shared.contract.result import Result
from magi_shared.domain.case_state import Claim

_TITLE_CHARS, _RESPONSE_CHARS = 120, 4000
_AFRESH = {"cause": None, "outcome": None, "response": None}


def received(claim: Claim) -> Input:
    assert claim.request
    content = claim.request.question
    return Input(
        id=claim.case_id,
        owner=claim.owner,
        key_id=claim.key_id,
        by=claim.owner,
        created=claim.ts,
        case_id=claim.case_id,
        handed_as=claim.case_id,
        title=" ".join(content[: 10 * _TITLE_CHARS].split())[:_TITLE_CHARS].strip() or "…",
        content=content,
        options=claim.request.model_dump(
            mode="json", exclude={"question", "case_id"}, exclude_defaults=True
        ),
    )


def confirmed(item: Input, word: Confirmation, table: Mapping[str, Intent], by: str) -> Input:
    """The input after a person's word: itself, if that has been said already."""
    if item.status == "classifying":
        raise Refusal("conflict", "It is still being classified", retry_after_s=1)
    if word.action == "reroute" and item.status != "awaiting_confirmation":
        chosen = _chosen(item, word, table)
        stands = item.status != "discarded" and item.outcome != "cancelled"
        return item if stands and chosen.intent == item.intent else _sent(item, chosen, by)
    if word.action == "discard":
        if item.status == "awaiting_confirmation":
            return item.revised(by, status="discarded")
        if item.status == "discarded":
            return item
    else:
        chosen = _chosen(item, word, table)
        if item.status == "awaiting_confirmation":
            # The first case still waits to be routed. One that came back needs another.
            return _sent(item, chosen, by, item.handed_as)
        if item.status != "discarded" and chosen.intent == item.intent:
            return item
    went = "" if item.status == "discarded" else f" to {item.route_to}, as {item.intent}"
    raise Refusal("conflict", f"It was already {item.status}{went}")


def _sent(item: Input, to: Intent | Input, by: str, case_id: str | None = None) -> Input:
    case_id = case_id or new_id()
    route = {"intent": to.intent, "route_to": to.route_to, **_AFRESH}
    return item.revised(by, status="confirmed", handed_as=case_id, case_id=case_id, **route)


def _chosen(item: Input, word: Confirmation, table: Mapping[str, Intent]) -> Intent:
    name = word.intent or (item.intent if word.action == "confirm" else None)
    if found := table.get(str(keyword(name or ""))):
        return found
    fault = f"No agent takes {quote(name)}" if name else "It needs an `intent`"
    raise Refusal("invalid_request", f"{fault}. Choose from {', '.join(table)}")


def answered(todo: Todo, answer: TodoAnswer, by: str) -> Todo:
    """The todo after a person's answer: itself, if that has been given already."""
    if todo.review == (answer.action == "done"):
        allowed = "approve, reject or send_back" if todo.review else "done"
        raise Refusal("invalid_request", f"This todo takes the action {allowed}")
    comment = (answer.comment or "").strip() or None
    if answer.action == "send_back" and not comment:
        raise Refusal("invalid_request", "Say in `comment` what should change")
    status = {"approve": "approved", "reject": "rejected", "send_back": "sent_back"}.get(
        answer.action, "done"
    )
    if todo.status == status:
        return todo
    if todo.status != "open":
        raise Refusal("conflict", f"It was already {todo.status.replace('_', ' ')}")
    handed_as = new_id() if next_agent(todo.model_copy(update={"status": status})) else None
    said = {"status": status, "comment": comment, "answered": now()}
    return todo.revised(by, **said, handed_as=handed_as, cause=None)


def retried(item: Handed, then: Handed, by: str) -> Handed:
    """With the word said again that it had `then`, as it was handed to a case that did not finish.

    It is itself if it has gone on since, or if that case was never routed.
    """
    waits = item.status in ("awaiting_confirmation", "open")
    if not (waits or item.handed_as == then.handed_as):
        return item
    if isinstance(item, Input) and isinstance(then, Input):
        return _sent(item, then, by) if then.status in ("dispatched", "confirmed") else item
    assert isinstance(then, Todo)
    said = {"status": then.status, "comment": then.comment, "answered": now()}
    return item.revised(by, **said, handed_as=new_id(), **_AFRESH)


def next_agent(todo: Todo) -> str | None:
    return {"approved": todo.approved_to, "sent_back": todo.asked_by}.get(todo.status)


def came_back(item: Handed, cause: Problem | None) -> Handed:
    """Before the person again, unless they have thrown it away."""
    status = "awaiting_confirmation" if isinstance(item, Input) else "open"
    status = item.status if item.status == "discarded" else status
    return item.revised(GATEKEEPER, status=status, handed_as=None, cause=cause)


def settled(item: Handed, result: Result) -> Handed:
    """After its case has ended."""
    if result.status == "failed":
        return came_back(item, result.error)
    said = result.final.summary if result.final else result.response
    return item.revised(
        GATEKEEPER,
        status="discarded" if result.mode == "auto" else item.status,
        outcome=result.status,
        response=said and said[:_RESPONSE_CHARS],
    )

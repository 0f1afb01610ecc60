"""Keeping a feature's reviews in step with what a person does to the feature itself."""

from magi_gateway.auth.caller import Caller
from magi_shared.contract.errors import Refusal
from magi_shared.contract.inbox import TodoAnswer
from magi_shared.contract.items import Feature, Item, Todo
from magi_shared.domain.inbox import answered
from magi_shared.stores.connection import Bus

_ANSWERS = {"approved": TodoAnswer(action="approve"), "rejected": TodoAnswer(action="reject")}


async def follow_status(bus: Bus, caller: Caller, before: Item, feature: Feature) -> None:
    """Approving or rejecting it is the answer to its review, and an approval hands it on once."""
    if not (word := _ANSWERS.get(feature.status)):
        return
    reviews = await _reviews(bus, feature)
    waiting = [todo for todo in reviews if todo.status == "open"]
    was_approved = before.status in ("approved", "shipped") or any(
        todo.status == "approved" for todo in reviews
    )
    if not (waiting or was_approved) and feature.status == "approved":
        waiting = [await _new_review(bus, caller, feature, reviews)]
    for todo in waiting:
        await bus.items.change(
            todo, lambda t: answered(t, word, caller.owner) if t.status == "open" else t
        )


async def withdraw(bus: Bus, feature: Feature) -> None:
    """Its open reviews, as it is about to be deleted."""
    for todo in await _reviews(bus, feature):
        if todo.status == "open":
            await bus.items.remove(todo)


async def require_subject(bus: Bus, review: Todo) -> None:
    try:
        await bus.items.owned(review.owner, review.about or "")
    except Refusal:
        message = f"{review.about} has been deleted. Reject this review to close it"
        raise Refusal("conflict", message) from None


async def _reviews(bus: Bus, feature: Feature) -> list[Todo]:
    latest = {todo.id: todo for todo in await bus.items.written_since(feature, "todo")}
    return [
        t for t in latest.values() if isinstance(t, Todo) and t.review and t.about == feature.id
    ]


async def _new_review(bus: Bus, caller: Caller, feature: Feature, earlier: list[Todo]) -> Todo:
    """For a feature that a person wrote, or whose last review has been answered otherwise."""
    if earlier:
        fields = earlier[-1].model_dump(include={"asked_by", "approved_to", "case_id", "key_id"})
    else:
        planner = (await bus.agents.intents()).get("project")
        fields = {"approved_to": planner and planner.route_to, "key_id": caller.account}
    about = {"owner": feature.owner, "title": feature.title, "about": feature.id}
    return await bus.items.add(Todo, **about, **fields, by=caller.owner, review=True)

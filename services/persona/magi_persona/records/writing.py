"""The tools with which an agent makes and changes records."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, TypeVar, cast

from pydantic import BaseModel, Field, ValidationError

from magi_persona.records.idempotent import keep, source_of
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.bus.faults import retry_forever
from magi_shared.contract import drafts, items
from magi_shared.contract.base import Strict
from magi_shared.contract.errors import explain
from magi_shared.contract.items import Feature, Item, Kind, Todo
from magi_shared.domain.item_history import keeping_edits

F = TypeVar("F", bound=BaseModel)


class Breakdown(Strict):
    tasks: list[drafts.TaskDraft] = Field(min_length=1, max_length=50)


class Change(Strict):
    id: drafts.ItemId
    changes: dict[str, Any] = Field(description="The fields to change, `status` among them")


MAKERS: dict[Kind, str] = {
    "feature": "write_prd",
    "bug": "file_bug",
    "lead": "save_lead",
    "project": "save_project",
    "task": "add_tasks",
    "note": "save_note",
    "todo": "add_todo",
}


def maker(kind: Kind, approved_to: str | None) -> Tool:
    tool = partial(_typed, MAKERS[kind])
    match kind:
        case "feature":
            said = (
                "Store a feature's PRD, and give the owner a todo to approve, reject or send back."
            )
            return tool(said, drafts.FeatureDraft, partial(_write_prd, approved_to))
        case "task":
            return tool("Store tasks, in the order of their doing.", Breakdown, _add_tasks)
        case "todo":
            return tool(
                "Put something that the owner must do in their inbox.", Todo.draft, _add_todo
            )
    of = items.KINDS[kind]
    return tool(f"Store a new {kind}.", of.draft, partial(_save, of))


def changer(kinds: Sequence[Kind]) -> Tool:
    async def update_record(use: Use, change: Change) -> object:
        seat = use.run.seat
        item = await retry_forever(lambda: seat.bus.items.owned(seat.claim.owner, change.id))
        if item.kind not in kinds:
            raise ToolError(f"You may change only a {' or a '.join(kinds)}")

        def edited(latest: Item) -> Item:
            revised = latest.edited(use.run.agent, change.changes)
            same = revised.model_copy(update={"updated": latest.updated}).shown() == latest.shown()
            return latest if same else revised

        return (await retry_forever(lambda: seat.bus.items.change(item, edited))).shown()

    statuses = (f"A {kind} is {', '.join(items.KINDS[kind].statuses())}." for kind in kinds)
    return _typed("update_record", " ".join(["Change a record.", *statuses]), Change, update_record)


async def _save(kind: type[Item], use: Use, draft: drafts.Draft) -> object:
    [item] = await keep(use, kind, [draft])
    return item.shown()


async def _add_tasks(use: Use, breakdown: Breakdown) -> object:
    return [{"id": t.id, "title": t.title} for t in await keep(use, items.Task, breakdown.tasks)]


async def _add_todo(use: Use, draft: drafts.Draft) -> object:
    [todo] = await keep(use, Todo, [draft])
    return {"id": todo.id}


async def _write_prd(approved_to: str | None, use: Use, draft: drafts.FeatureDraft) -> object:
    seat, agent = use.run.seat, use.run.agent
    if sent_back := await retry_forever(lambda: _sent_back(use)):
        feature = await retry_forever(lambda: _revise(use, sent_back, draft))
    else:
        [feature] = await keep(use, Feature, [draft])
    stored = {"id": feature.id, "status": feature.status}
    if sent_back and feature.status != "proposed":
        return stored | {"notice": "The owner has decided it meanwhile, so it stays as it was"}
    overruled = {name: value for name, value in draft if value != getattr(feature, name)}
    detail = "\n\n".join([feature.problem, *_left_out(agent, overruled, feature)])
    review = drafts.TodoDraft(
        title=feature.title, detail=detail[: drafts.PROSE_CHARS], about=feature.id
    )
    [todo] = await keep(
        use,
        Todo,
        [review],
        review=True,
        asked_by=agent,
        approved_to=approved_to,
        key_id=seat.claim.key_id,
    )
    kept = {"kept_as_the_owner_edited": list(overruled)} if overruled else {}
    return {**stored, "todo_for_the_owner": todo.id, **kept}


async def _revise(use: Use, feature: Feature, draft: drafts.FeatureDraft) -> Feature:
    store, agent = use.run.seat.bus.items, use.run.agent
    versions = await store.versions(feature)

    def rewritten(latest: Feature) -> Feature:
        if latest.status not in ("sent_back", "proposed"):
            return latest
        written = keeping_edits([*versions, latest], agent, dict(draft))
        return latest.revised(agent, **written, status="proposed")

    return await store.change(feature, rewritten)


def _left_out(agent: str, overruled: dict[str, Any], feature: Feature) -> Iterator[str]:
    """For the review: what the agent wrote that gave way to a person's edit."""
    for name, value in overruled.items():
        if isinstance(value, list):
            value = "; ".join(line for line in value if line not in getattr(feature, name))
        if value:
            yield f"Your edit was kept. {agent} had for {name.replace('_', ' ')}: {value}"


async def _sent_back(use: Use) -> Feature | None:
    """The feature that this work is to revise."""
    owned = partial(use.run.seat.bus.items.owned, use.run.seat.claim.owner)
    match (await source_of(use)).origin:
        case "todo", todo_id:
            match await owned(todo_id):
                case Todo(status="sent_back", about=str(feature_id)):
                    return cast(Feature, await owned(feature_id, "feature"))
    return None


def _typed(
    name: str, description: str, form: type[F], act: Callable[[Use, F], Awaitable[object]]
) -> Tool:
    async def run(use: Use) -> object:
        try:
            filled = form.model_validate(use.input)
        except ValidationError as error:
            raise ToolError(f"Bad arguments: {explain(error)}") from None
        return await act(use, filled)

    # Entering it again repeats nothing, so an approved call survives a crash.
    return Tool(name, description, _schema(form), run, resumable=True)


@cache
def _schema(form: type[BaseModel]) -> dict[str, Any]:
    return form.model_json_schema()

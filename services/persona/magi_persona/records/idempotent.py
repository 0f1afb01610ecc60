"""Making an item once, however often a call is made again or its input confirmed again."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.use import Use, digest
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.drafts import Draft
from magi_shared.contract.items import Input, Item, Made
from magi_shared.domain.case_state import Claim, Origin, Outcome
from magi_shared.domain.item_history import misrouted
from magi_shared.stores.cases import StoredState
from magi_shared.stores.items import StoredItem

T = TypeVar("T", bound=Item)


class Source(NamedTuple):
    origin: Origin | None
    case_id: str
    """The first of the cases through which the work has passed, since a person's last word."""


async def source_of(use: Use) -> Source:
    case: Claim | Outcome = use.run.seat.claim
    while not case.origin and (link := case.parent):
        match await use.run.seat.bus.cases.latest_state(link.case_id):
            case StoredState(_, Claim() | Outcome() as parent):
                case = parent
            case _:
                return Source(None, link.case_id)
    return Source(case.origin, case.case_id)


async def keep(use: Use, kind: type[T], drafts: Sequence[Draft], **fields: Any) -> list[T]:
    """What an agent makes for one input goes into numbered places, whose ids can be worked out.

    A call takes the first that this attempt has not filled. So one that is delivered again finds
    its own item, and a second attempt writes over the items of the first.
    """
    run, source = use.run, await retry_forever(lambda: source_of(use))
    if await retry_forever(lambda: _is_misrouted(use, source)):
        raise ToolError("The owner has sent this input to another agent. Store nothing")
    claim = run.seat.claim
    origin = digest(claim.owner, source.origin or source.case_id, run.agent)
    stamp = {"id": "", "owner": claim.owner, "by": run.agent, "case_id": run.case_id}
    items = [
        kind(
            **dict(draft),
            **stamp,
            **fields,
            made=Made(origin=origin, attempt=source.case_id, call=digest(use.token, part)),
        )
        for part, draft in enumerate(drafts)
    ]

    async def place_all() -> list[T]:
        for item in items:
            await run.seat.bus.items.check_references(item)
        placed: list[T] = []
        place = 0
        while len(placed) < len(items):
            id = f"{kind.prefix}-{digest(origin, kind.prefix, place)[:8].upper()}"
            if kept := await _place(use, items[len(placed)].model_copy(update={"id": id})):
                placed.append(kept)
            place += 1
        return placed

    return await retry_forever(place_all)


async def _is_misrouted(use: Use, source: Source) -> bool:
    """Its first case is then cancelled, but not one to which that had handed the work on."""
    items = use.run.seat.bus.items
    match await items.latest(*source.origin) if source.origin else None:
        case StoredItem(_, Input() as item) if item.handed_as != source.case_id:
            return source.case_id in misrouted(await items.versions(item))
    return False


async def _place(use: Use, new: T) -> T | None:
    """None if its place belongs to another."""
    items, ours = use.run.seat.bus.items, new.made
    assert ours
    while True:
        match await items.latest(new.kind, new.id):
            case None:
                if await items.put(new):
                    return new
            case StoredItem(seq, Item(made=Made(origin=ours.origin) as made) as old) if isinstance(
                old, type(new)
            ):
                if made.attempt == ours.attempt:
                    return old if made.call == ours.call else None
                # What a person has touched since stays as they left it.
                touched = any(each.by != new.by for each in await items.versions(old))
                written = () if touched else (*new.draft.model_fields, "case_id")
                again = old.revised(old.by, made=ours, **{f: getattr(new, f) for f in written})
                if await items.put(again, after=seq):
                    return again
            case _:
                return None

"""The tools with which an agent reads its owner's records and rulings, and nobody else's."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from magi_persona.runtime.use import Use
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.drafts import ItemId, Keyword
from magi_shared.contract.errors import Refusal
from magi_shared.contract.history import Cursor
from magi_shared.contract.items import KINDS
from magi_shared.contract.queries import ItemSearch, RulingSearch
from magi_shared.contract.result import Final, Result
from magi_shared.domain.case_state import Outcome
from magi_shared.stores.cases import StoredState
from magi_shared.stores.recorder_client import RecorderClient

T = TypeVar("T")

_GLIMPSE_CHARS = 1500
_TRIES = 8

Words = Annotated[str, Field(max_length=2000)]


async def find_records(
    use: Use,
    kind: Annotated[Literal["todo", "feature", "bug", "lead", "project", "task", "note"], Keyword],
    like: Words | None = None,
    status: str | None = None,
    about: ItemId | None = None,
    cursor: Cursor | None = None,
) -> object:
    """List records of one kind, newest first. With `like`, those that share its words come first:
    give it in the language of the records. `about` is a project's id, for its tasks."""
    wanted = ItemSearch(
        kind=kind,
        like=like,
        status=KINDS[kind].status_named(status) if status else None,
        about=about,
        cursor=cursor,
        limit=10 if like else 50,
    )
    page = await recorded(use, lambda recorder: recorder.items(use.run.seat.claim.owner, wanted))
    return {"records": [_glimpse(i.shown()) for i in page.records], "next_cursor": page.next_cursor}


async def read_record(use: Use, id: ItemId) -> object:
    """One record, whole."""
    seat = use.run.seat
    return (await retry_forever(lambda: seat.bus.items.owned(seat.claim.owner, id))).shown()


async def find_rulings(use: Use, like: Words) -> object:
    """The council's past rulings that share most words with `like`."""
    seat, wanted = use.run.seat, RulingSearch(like=like, limit=8)
    found = await recorded(use, lambda recorder: recorder.rulings(seat.claim.owner, wanted))
    standings = await retry_forever(
        lambda: asyncio.gather(*map(seat.bus.cases.latest_state, found.case_ids))
    )
    rulings = []
    for standing in standings:
        match standing:
            case StoredState(_, Outcome(result=Result(final=Final() as final) as result)):
                about = result.model_dump(include={"case_id", "question", "timestamp", "notice"})
                rulings.append(_glimpse(about | {"verdict": final.verdict, "why": final.summary}))
    return rulings


async def recorded(use: Use, query: Callable[[RecorderClient], Awaitable[T]]) -> T:
    """Sit out a restart of the recorder: an agent that cannot look would find no duplicates."""
    seat = use.run.seat
    recorder = seat.bus.recorder
    for tries_made in range(_TRIES):
        try:
            return await query(recorder)
        except Refusal as refusal:
            if refusal.code != "unavailable":
                raise
        await asyncio.sleep(seat.settings.backoff_s * min(2**tries_made, 5))
    return await query(recorder)


def _glimpse(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: f"{str(value)[:_GLIMPSE_CHARS]} […]" if len(str(value)) > _GLIMPSE_CHARS else value
        for name, value in fields.items()
        if value not in (None, "", [])
    }

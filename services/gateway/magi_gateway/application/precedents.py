"""Importing, listing and removing a council's precedents."""

import asyncio
import hashlib
import re

from pydantic_core import to_json

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.ballots import find_name, folded
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.precedents import (
    Imported,
    PastDecision,
    Precedent,
    PrecedentFilters,
    PrecedentImport,
    PrecedentPage,
    PrecedentSearch,
)
from magi_shared.contract.request import as_text, is_id
from magi_shared.domain.precedents import MOST_REASON_CHARS, answers_of, text_of
from magi_shared.redaction import mask, mask_json

_IMPORTED = re.compile(r"import:[0-9a-f]{20}")
"""No case can have such an id."""


async def add(service: CaseService, caller: Caller, name: str, given: PrecedentImport) -> Imported:
    """All are checked before any is stored, and it is safe to repeat."""
    caller.require("admin")
    council, owner = await service.bus.councils.named(name), given.owner or caller.owner
    precedents = await asyncio.to_thread(
        lambda: [_precedent(past, council, owner, caller.person) for past in given.precedents]
    )
    await service.admission.capacity.check_room()
    await service.note(caller, "precedents_added", council=name, count=str(len(precedents)))
    distinct = {precedent.id: precedent for precedent in precedents}.values()
    added = sum(await asyncio.gather(*map(service.bus.precedents.put, distinct)))
    return Imported(added=added, unchanged=len(precedents) - added)


def _precedent(past: PastDecision, council: Council, owner: str, by: str) -> Precedent:
    if not (answer := find_name(answers := answers_of(council), past.answer)):
        message = f"{quote(past.answer)} is no answer of this council. Choose from"
        raise Refusal("invalid_request", f"{message} {', '.join(answers)}")
    question, context, reason = past.question, past.context, past.reason
    if council.redact:
        question, context, reason = mask(question), mask_json(context), mask(reason)
    about = to_json([council.name, owner, folded(question), folded(as_text(context)), answer])
    return Precedent(
        **dict(text_of(question, as_text(context))),
        id=f"import:{hashlib.sha256(about).hexdigest()[:20]}",
        council=council.name,
        owner=owner,
        source="import",
        sampled=True,
        answer=answer,
        reason=reason.strip()[:MOST_REASON_CHARS],
        group=past.group,
        by=by,
    )


async def page(
    service: CaseService, caller: Caller, name: str, wanted: PrecedentFilters
) -> PrecedentPage:
    council = await service.bus.councils.named(name)
    if wanted.q and not council.precedents:
        message = f"The council {name} has no `precedents` in its file, so none can be searched"
        raise Refusal("invalid_request", message)
    owner = None if caller.has("read-all") else caller.owner
    return await service.bus.recorder.precedent_page(
        PrecedentSearch(council=name, owner=owner, wanted=wanted)
    )


async def remove(service: CaseService, caller: Caller, name: str, id: str) -> None:
    caller.require("admin")
    store = service.bus.precedents
    found = await store.get(id) if is_id(id) or _IMPORTED.fullmatch(id) else None
    if not (found and found.council == name):
        raise Refusal("not_found", f"The council {name} has no precedent {quote(id)}")
    await service.note(caller, "precedent_removed", council=name, precedent=id)
    await store.drop(id)

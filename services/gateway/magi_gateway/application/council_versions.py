"""Changing a council on a live server, and changing it back. All of it takes the scope `admin`."""

import structlog
from nats.errors import NoRespondersError
from pydantic_core import from_json, to_json

from magi_gateway.application.case_service import CaseService
from magi_gateway.application.council_text import text_of
from magi_gateway.auth.caller import Caller
from magi_shared.admission.council_drafts import check_draft
from magi_shared.bus import subjects
from magi_shared.contract.audit import Action
from magi_shared.contract.council_versions import (
    FILE,
    CouncilDraft,
    CouncilHistory,
    CouncilVersion,
    Rollback,
    definition_sha256,
)
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.later_keys import require_known
from magi_shared.stores.councils import InForce, Standing

_TIMEOUT_S = 10


async def read_draft(service: CaseService, caller: Caller, name: str, text: str) -> Council:
    """The gatekeeper reads it, exactly as it would a file."""
    caller.require("admin")
    sent = to_json({"name": name, "text": text})
    try:
        reply = await service.bus.nats.request(subjects.READ_COUNCIL, sent, _TIMEOUT_S)
    except NoRespondersError:
        raise Refusal("unavailable", "No gatekeeper that can read a council is running") from None
    if "error" in (answer := from_json(reply.data)):
        raise Refusal("invalid_request", answer["error"]["message"])
    await _check(service, council := Council.model_validate(answer))
    return council


async def history(service: CaseService, caller: Caller, name: str) -> CouncilHistory:
    caller.require("admin")
    store = service.bus.councils
    file, standing = (await store.files()).get(name), await store.in_force()
    versions, held = await store.versions(name), standing.councils.get(name)
    if not (file or versions):
        raise Refusal("not_found", f"There is no council {name}")
    file_text = text_of(file) if file else None
    return CouncilHistory(
        name=name,
        in_force=_number(standing, name),
        text=versions[held.number - 1].text if held else file_text,
        file_text=file_text,
        file_changed=bool(held and held.file_sha256 != _sha256(file)),
        has_policy=await service.bus.policies.get(name) is not None,
        versions=versions[::-1],
    )


async def put_in_force(
    service: CaseService, caller: Caller, name: str, draft: CouncilDraft
) -> CouncilHistory:
    council, store = await read_draft(service, caller, name, draft.text), service.bus.councils
    standing, versions = await store.in_force(), await store.versions(name)
    present = _number(standing, name)
    # So that it is safe to repeat.
    if present == FILE or versions[present - 1].text != draft.text:
        _require_unchanged(name, present, draft.replaces)
        version = CouncilVersion(
            number=len(versions) + 1,
            text=draft.text,
            council=council,
            note=draft.note,
            replaced=present,
            by=caller.person,
        )
        if not await store.keep(version):
            raise _changed(name)
        await _switch(service, caller, "council_set", name, standing, version)
    return await history(service, caller, name)


async def roll_back(
    service: CaseService, caller: Caller, name: str, wanted: Rollback
) -> CouncilHistory:
    versions = {each.number: each for each in (await history(service, caller, name)).versions}
    present = _number(standing := await service.bus.councils.in_force(), name)
    _require_unchanged(name, present, wanted.replaces)
    if wanted.version is None and present == FILE:
        raise Refusal("conflict", f"No version of {name} is in force, so name the one to go to")
    number = versions[present].replaced if wanted.version is None else wanted.version
    if number != FILE and number not in versions:
        raise Refusal("not_found", f"The council {name} has no version {number}")
    if number != present:
        if version := versions.get(number):
            # The operator may have withdrawn a model since. Who is told comes from the file.
            await _check(service, version.council.model_copy(update={"notify": None}))
        await _switch(service, caller, "council_rolled_back", name, standing, version)
    return await history(service, caller, name)


async def _check(service: CaseService, council: Council) -> None:
    require_known(council.needs)
    allowed = {card.name: card.models for card in await service.bus.agents.cards()}
    check_draft(council, await service.bus.councils.files(), allowed)


async def _switch(
    service: CaseService,
    caller: Caller,
    action: Action,
    name: str,
    standing: Standing,
    version: CouncilVersion | None,
) -> None:
    store, present = service.bus.councils, _number(standing, name)
    about = {"council": name, "version": str(FILE), "replaced": str(present)}
    held = None
    if version:
        file_sha256 = _sha256((await store.files()).get(name))
        held = InForce(number=version.number, council=version.council, file_sha256=file_sha256)
        about |= {"version": str(version.number), "sha256": definition_sha256(version.council)}
    await service.note(caller, action, **about)
    while not await store.put_in_force(standing, name, held):
        if _number(standing := await store.in_force(), name) != present:
            raise _changed(name)
    structlog.get_logger().info("council changed", by=caller.person, **about)


def _number(standing: Standing, name: str) -> int:
    return held.number if (held := standing.councils.get(name)) else FILE


def _sha256(file: Council | None) -> str | None:
    return definition_sha256(file) if file else None


def _require_unchanged(name: str, present: int, expected: int | None) -> None:
    if expected not in (None, present):
        raise _changed(name)


def _changed(name: str) -> Refusal:
    return Refusal("conflict", f"Someone else has just changed {name}. Look at it again")

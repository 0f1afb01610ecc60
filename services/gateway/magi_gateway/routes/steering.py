"""A word to a running task. It takes effect before the task's next step."""

from typing import Literal

from fastapi import APIRouter

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.bus import subjects
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import Steer
from magi_shared.contract.pending import Note
from magi_shared.domain.case_state import Claim

router = APIRouter(prefix="/api/v1/cases/{case_id}", tags=["tasks"])


@router.post("/pause", status_code=202)
async def pause(case_id: str, service: TheService, caller: TheCaller) -> Steer:
    """A paused task holds no worker, and its deadline stands still."""
    return await _steer(service, caller, case_id, "pause")


@router.post("/resume", status_code=202)
async def resume(case_id: str, service: TheService, caller: TheCaller) -> Steer:
    return await _steer(service, caller, case_id, "resume")


@router.post("/message", status_code=202)
async def message(case_id: str, note: Note, service: TheService, caller: TheCaller) -> Steer:
    return await _steer(service, caller, case_id, "message", note.content)


async def _steer(
    service: CaseService,
    caller: Caller,
    case_id: str,
    action: Literal["pause", "resume", "message"],
    content: str | None = None,
) -> Steer:
    _, record = await service.find(caller, case_id)
    caller.require_control_of(record.owner)
    if not isinstance(record, Claim):
        raise Refusal("conflict", f"Case {case_id} has ended")
    if record.mode != "task":
        raise Refusal("conflict", f"Case {case_id} is in {record.mode} mode, and not a task")
    await service.use_quota(caller)
    # It may not have been opened yet, and `case_opened` is every case's first event.
    await service.bus.cases.append_once(record.opened_event())
    steer = Steer(case_id=case_id, action=action, content=content, by=caller.person)
    await service.bus.log.add(subjects.of(steer), steer.model_dump_json().encode())
    return steer

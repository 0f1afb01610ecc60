"""Versions of a council, which an admin puts in force with no restart."""

from fastapi import APIRouter

from magi_gateway.application import council_versions as versions
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.council_versions import CouncilDraft, CouncilHistory, Rollback
from magi_shared.contract.councils import Council
from magi_shared.contract.request import CouncilName

router = APIRouter(prefix="/api/v1/councils/{council}", tags=["councils"])


@router.get("/versions")
async def council_history(
    council: CouncilName, service: TheService, caller: TheCaller
) -> CouncilHistory:
    return await versions.history(service, caller, council)


@router.post("/check")
async def check_council(
    council: CouncilName, draft: CouncilDraft, service: TheService, caller: TheCaller
) -> Council:
    """The council that the text would make. Nothing is changed."""
    return await versions.read_draft(service, caller, council, draft.text)


@router.post("/versions")
async def put_council(
    council: CouncilName, draft: CouncilDraft, service: TheService, caller: TheCaller
) -> CouncilHistory:
    """It applies to new cases within a second, and stays in force when the gatekeeper restarts."""
    return await versions.put_in_force(service, caller, council, draft)


@router.post("/rollback")
async def roll_council_back(
    council: CouncilName, wanted: Rollback, service: TheService, caller: TheCaller
) -> CouncilHistory:
    return await versions.roll_back(service, caller, council, wanted)

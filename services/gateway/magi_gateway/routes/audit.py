"""Who did what."""

from typing import Annotated

from fastapi import APIRouter, Query

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.audit import AuditFilters, AuditPage

router = APIRouter(prefix="/api/v1", tags=["audit"])


@router.get("/audit")
async def audit(
    wanted: Annotated[AuditFilters, Query()], service: TheService, caller: TheCaller
) -> AuditPage:
    """Who asked, decided and deleted, and changed a key or a policy. It takes `read-all`."""
    caller.require("read-all")
    return await service.bus.audit.page(wanted)

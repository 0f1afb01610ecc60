"""Calibration policies, and how each council is doing under its own."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from importlib import import_module
from typing import Annotated

import structlog
from fastapi import APIRouter, Query

from magi_gateway.application import policies
from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.base import now
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import CouncilName
from magi_shared.contract.trust import Policy, PolicyRequest, Shares, SharesQuery, Trust

router = APIRouter(prefix="/api/v1", tags=["trust"])


@router.get("/trust")
async def trust(service: TheService, _: TheCaller) -> Trust:
    """Coverage, observed error and drift for each council. They count every owner's cases."""
    # SciPy takes a second to import, for which no stream should stand still.
    await asyncio.to_thread(import_module, "magi_gateway.application.drift")
    from magi_gateway.application.drift import assess

    bus, store = service.bus, service.bus.policies
    in_force = await store.all()
    waiting = bus.pending.waiting(wanted=lambda pending: pending.kind == "audit")
    audits = Counter([audit.agent async for _, audit in waiting])
    labels = {label.case_id: label async for _, label in bus.labels.since()}
    assessed = []
    for name in dict.fromkeys([*(c.name for c in await bus.councils.all()), *in_force]):
        policy = in_force.get(name)
        screenings = await store.screenings(policy) if policy else []
        its_labels = [label for label in labels.values() if label.council == name]
        assessed.append(assess(name, policy, screenings, its_labels, audits[name]))
    return Trust(councils=assessed)


@router.get("/councils/{council}/shares")
async def shares(
    council: CouncilName,
    service: TheService,
    caller: TheCaller,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
) -> Shares:
    """Day by day: who decided, the cost, and what audits found. `read-all` counts every owner."""
    owner = None if caller.has("read-all") else caller.owner
    since = datetime.combine(now().date() - timedelta(days - 1), time.min, UTC)
    found = await service.bus.recorder.shares(
        SharesQuery(council=council, owner=owner, since=since)
    )
    labels = {label.case_id: label async for _, label in service.bus.labels.since()}
    audits = Counter(
        (label.asked.date(), label.right)
        for label in labels.values()
        if (label.council, label.source) == (council, "audit") and caller.may_read(label.owner)
    )
    counted = []
    for each in found.days:
        right, wrong = audits[each.day, True], audits[each.day, False]
        counted.append(each.model_copy(update={"audited": right + wrong, "wrong": wrong}))
    return Shares(days=counted)


@router.put("/councils/{council}/policy")
async def set_policy(
    council: CouncilName, wanted: PolicyRequest, service: TheService, caller: TheCaller
) -> Policy:
    """It applies from the next ruling on, and takes the scope `admin`."""
    return await policies.set_policy(service, caller, council, wanted)


@router.delete("/councils/{council}/policy", status_code=204)
async def remove_policy(council: CouncilName, service: TheService, caller: TheCaller) -> None:
    """The council decides every case alone again. Those that wait go on waiting."""
    caller.require("admin")
    if not await service.bus.policies.get(council):
        raise Refusal("not_found", f"The council {council} has no policy")
    await service.note(caller, "policy_removed", council=council)
    await service.bus.policies.remove(council)
    structlog.get_logger().info("policy removed", council=council, by=caller.person)

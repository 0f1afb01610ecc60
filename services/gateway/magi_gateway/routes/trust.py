"""Calibration policies, and how each council is doing under its own."""

import asyncio
from collections import Counter
from importlib import import_module

import structlog
from fastapi import APIRouter

from magi_gateway.routes.dependencies import TheCaller, TheService
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import CouncilName
from magi_shared.contract.trust import Policy, PolicyRequest, Trust

router = APIRouter(prefix="/api/v1", tags=["trust"])


@router.get("/trust")
async def trust(service: TheService, _: TheCaller) -> Trust:
    """Coverage, observed error and drift for each council. They count every owner's cases."""
    # SciPy takes a second to import, for which no stream should stand still.
    await asyncio.to_thread(import_module, "magi_gateway.application.drift")
    from magi_gateway.application.drift import assess

    bus, store = service.bus, service.bus.policies
    policies = await store.all()
    waiting = bus.pending.waiting(wanted=lambda pending: pending.kind == "audit")
    audits = Counter([audit.agent async for _, audit in waiting])
    labels = {label.case_id: label async for _, label in bus.labels.since()}
    assessed = []
    for name in dict.fromkeys([*(c.name for c in await bus.councils.all()), *policies]):
        policy = policies.get(name)
        screenings = await store.screenings(policy) if policy else []
        its_labels = [label for label in labels.values() if label.council == name]
        assessed.append(assess(name, policy, screenings, its_labels, audits[name]))
    return Trust(councils=assessed)


@router.put("/councils/{council}/policy")
async def set_policy(
    council: CouncilName, wanted: PolicyRequest, service: TheService, caller: TheCaller
) -> Policy:
    """It applies from the next ruling on, and takes the scope `admin`."""
    caller.require("admin")
    await service.bus.councils.named(council)
    policy = Policy(council=council, by=caller.person, **dict(wanted))
    await service.note(caller, "policy_set", council=council)
    await service.bus.policies.set(policy)
    structlog.get_logger().info("policy set", council=council, by=caller.person)
    return policy


@router.delete("/councils/{council}/policy", status_code=204)
async def remove_policy(council: CouncilName, service: TheService, caller: TheCaller) -> None:
    """The council decides every case alone again. Those that wait go on waiting."""
    caller.require("admin")
    if not await service.bus.policies.get(council):
        raise Refusal("not_found", f"The council {council} has no policy")
    await service.note(caller, "policy_removed", council=council)
    await service.bus.policies.remove(council)
    structlog.get_logger().info("policy removed", council=council, by=caller.person)

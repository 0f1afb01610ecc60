"""Setting a council's calibration policy."""

import structlog

from magi_gateway.application.case_service import CaseService
from magi_gateway.auth.caller import Caller
from magi_shared.contract.trust import Policy, PolicyRequest


async def set_policy(
    service: CaseService, caller: Caller, council: str, wanted: PolicyRequest
) -> Policy:
    caller.require("admin")
    await service.bus.councils.named(council)
    policy = Policy(council=council, by=caller.person, **dict(wanted))
    await service.note(caller, "policy_set", council=council)
    await service.bus.policies.set(policy)
    structlog.get_logger().info("policy set", council=council, by=caller.person)
    return policy

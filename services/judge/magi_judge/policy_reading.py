"""Policies, for the counter: a blip in their stream is waited out, and an outage is not."""

import time

import structlog
from cachetools import TTLCache

from magi_shared.bus.faults import BUS_FAULTS
from magi_shared.contract.errors import Problem
from magi_shared.contract.trust import Policy, Screened
from magi_shared.domain.case_state import Claim
from magi_shared.service.poison import Hopeless
from magi_shared.stores.trust import PolicyStore

_PATIENCE_S = 20
_BETWEEN_TRIES_S = 5
"""After a longer gap it was the case log that was down too, and the wait starts again."""


class PolicyReader:
    def __init__(self, policies: PolicyStore) -> None:
        self._policies = policies
        self._failing_since: TTLCache[str, float] = TTLCache(10_000, _BETWEEN_TRIES_S)

    async def for_case(self, claim: Claim) -> Policy | None:
        """None only if there is known to be none. No ruling stands unchecked."""
        name = claim.council.name
        try:
            return await self._policies.get(name)
        except BUS_FAULTS:
            since = self._failing_since.get(claim.case_id, time.monotonic())
            self._failing_since[claim.case_id] = since
            if time.monotonic() - since < _PATIENCE_S:
                raise
        message = (
            f"The policy of {name} cannot be read, so no ruling stands. Check the TRUST stream"
        )
        raise Hopeless(Problem(code="unavailable", message=message))

    async def note(self, policy: Policy, outcome: Screened, *, by_precedent: bool = False) -> None:
        """The ruling is stored by now, and its drift statistics can do without one entry."""
        try:
            await self._policies.note(policy, outcome, by_precedent=by_precedent)
        except BUS_FAULTS as fault:
            structlog.get_logger().warning("screening not noted", fault=repr(fault))

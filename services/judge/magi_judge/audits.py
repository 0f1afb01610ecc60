"""Letting a council decide alone only where its policy allows, and gathering labels.

A policy withholds a ruling, and never changes one.
"""

import structlog

from magi_judge.policy_check import is_sampled, objection
from magi_judge.ruling import next_state
from magi_shared import telemetry
from magi_shared.contract.pending import Pending, pending_id
from magi_shared.contract.result import Result
from magi_shared.contract.trust import SIDE_OF, Label, Screened
from magi_shared.domain.case_state import Claim, Outcome, page_of
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus
from magi_shared.stores.trust import LabelStore, PolicyStore


class Calibration:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus, self._settings = bus, settings
        self._policies, self._labels = PolicyStore(bus), LabelStore(bus)

    async def file(self, seq: int, claim: Claim, result: Result) -> None:
        """Put on record what becomes of a case that has this result."""
        cases, url, final = self._bus.cases, self._settings.public_url, result.final
        state = next_state(claim, result, url)
        debated = isinstance(state, Claim) and not state.waiting
        ruled = final and result.status == "completed" and not debated
        if not (final and ruled and (policy := await self._policies.get(claim.council.name))):
            await cases.append_state(state, after=seq)
            return
        if final.not_cast:
            return  # `early` gives way, since a ruling stands alone only with every vote in.
        outcome: Screened = "alone" if isinstance(state, Outcome) else "withheld"
        if found := objection(policy, final):
            outcome, notice = found.outcome, " ".join(filter(None, (claim.notice, found.why)))
            if isinstance(state, Outcome):
                state = claim.put_to_person("calibration", url, proposed=final)
            state = state.amended(notice=notice)
        if await cases.append_state(state, after=seq):
            telemetry.SCREENINGS.labels(policy.council, outcome).inc()
            if found and outcome == "void":
                structlog.get_logger().error("policy void", council=policy.council, why=found.why)
            await self._policies.note(policy, outcome)

    async def gather(self, outcome: Outcome) -> None:
        """A person's ruling is a label, and a council's may be drawn for one. Safe to repeat."""
        result, final = outcome.result, outcome.result.final
        if not (final and final.council and result.status == "completed"):
            return
        policy = await self._policies.get(final.council.name)
        sampled = is_sampled(result, policy, self._settings.audit_rate)
        if final.by:
            said = {"verdict": SIDE_OF[final.verdict], "by": final.by, "note": final.reason}
            await self._labels.put_first(
                Label.of(outcome.owner, result, source="ruling", sampled=sampled, **said)
            )
        elif sampled and not await self._labels.get(outcome.case_id):
            audit = Pending(
                id=pending_id(outcome.case_id, "audit"),
                kind="audit",
                case_id=outcome.case_id,
                owner=outcome.owner,
                agent=final.council.name,  # Who ruled.
                summary=f"{result.question[:1000]}\n\n{final.summary[:30_000]}",
                url=page_of(outcome.case_id, self._settings.public_url),
            )
            await self._bus.pending.post(audit)

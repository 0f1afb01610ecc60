"""Gathering labels from cases as they close."""

from magi_judge.policy_check import is_sampled
from magi_shared.contract.trust import Label
from magi_shared.domain.case_state import Outcome
from magi_shared.domain.sampling import audit_of
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


async def gather_label(bus: Bus, settings: Settings, outcome: Outcome) -> None:
    """A person's ruling is a label, and a council's may be drawn for one. Safe to repeat."""
    result, final = outcome.result, outcome.result.final
    if not (final and final.council and result.status == "completed"):
        return
    policy = await bus.policies.get(final.council.name)
    sampled = is_sampled(result, policy, settings.audit_rate)
    if final.by:
        assert final.answer
        said = {"source": "ruling", "sampled": sampled, "by": final.by, "note": final.reason}
        await bus.labels.put_first(Label.of(outcome.owner, result, final.answer, **said))
    elif sampled and not await bus.labels.get(outcome.case_id):
        council = await bus.councils.find(final.council.name)
        await bus.pending.post(audit_of(outcome, council, settings.public_url))

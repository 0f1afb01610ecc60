"""What a policy makes of a ruling, and which cases are drawn for a label. Pure."""

import hashlib
from typing import NamedTuple

from magi_shared.contract.result import Final, Result
from magi_shared.contract.trust import FORMAT, Policy, Screened, Strength
from magi_shared.domain.case_state import Claim, Outcome


class Objection(NamedTuple):
    outcome: Screened
    why: str


def under_policy(
    policy: Policy, claim: Claim, state: Claim | Outcome, final: Final, public_url: str
) -> tuple[Claim | Outcome, Screened]:
    """A policy may put a ruling to a person. It never changes one."""
    if not (found := objection(policy, final)):
        return state, "alone" if isinstance(state, Outcome) else "withheld"
    if isinstance(state, Outcome):
        state = claim.put_to_person("calibration", public_url, proposed=final)
    return state.amended(notice=" ".join(filter(None, (claim.notice, found.why)))), found.outcome


def objection(policy: Policy, final: Final) -> Objection | None:
    """None if the ruling may stand alone."""
    if policy.format > FORMAT:
        return Objection("void", "The calibration policy is from a later release. Upgrade MAGI.")
    if not policy.fit:
        return Objection("withheld", f"Every ruling of {policy.council} is put to a person.")
    # Before the hash, which lacks the model and prompt of a seat that did not vote.
    if final.degraded or final.not_cast:
        return Objection("withheld", "A seat did not vote, which the calibration does not cover.")
    fitted, sat = policy.fit.council_sha256, final.council.sha256 if final.council else "unknown"
    if fitted != sat:
        return Objection(
            "void",
            f"The calibration of {policy.council} is VOID: a prompt, a model or the rule is not "
            f"what it was fitted to ({sat[:12]}, and not {fitted[:12]}). Such rulings wait for a "
            "person until `magi calibrate` is run again.",
        )
    if not (strength := Strength.of(final)):
        return Objection("withheld", "The council reached no verdict.")
    if strength.rank < policy.fit.threshold.rank:
        return Objection(
            "withheld",
            f"The ruling has {strength} behind it. To keep its error under "
            f"{100 * policy.fit.max_error:g}%, the council needs {policy.fit.threshold}.",
        )
    return None


def is_sampled(result: Result, policy: Policy | None, audit_rate: float) -> bool:
    """Whether a case belongs to the random sample. Its votes have no say in that."""
    if policy and result.final and policy.created <= result.timestamp:
        found = objection(policy, result.final)
        # Where every case goes to a person, none was picked.
        if not policy.fit or (found and found.outcome == "void"):
            return True
    # The same on a redelivery, and with the microsecond in it, not the asker's to choose.
    lot = hashlib.sha256(f"{result.case_id} {result.timestamp.isoformat()}".encode()).digest()
    return int.from_bytes(lot[:6]) / 2**48 < (policy.audit_rate if policy else audit_rate)

"""What a policy makes of a ruling, and which cases are drawn for a label. Pure."""

import hashlib
from typing import Literal, NamedTuple

from magi_shared.contract.precedents import Consulted
from magi_shared.contract.result import Final, Result
from magi_shared.contract.trust import FORMAT, Policy, Screened, Strength
from magi_shared.domain.case_state import Claim, Outcome

Checked = Screened | Literal["adjusted"]
"""A ruling that its request adjusted says nothing of how the policy is doing."""


class Objection(NamedTuple):
    outcome: Checked
    why: str


def under_policy(
    policy: Policy, claim: Claim, state: Claim | Outcome, final: Final, public_url: str
) -> tuple[Claim | Outcome, Checked]:
    """A policy may put a ruling to a person. It never changes one."""
    if not (found := _over_precedents(policy, claim) or objection(policy, final)):
        return state, "alone" if isinstance(state, Outcome) else "withheld"
    if isinstance(state, Outcome):
        state = claim.put_to_person("calibration", public_url, proposed=final)
    return state.amended(notice=" ".join(filter(None, (claim.notice, found.why)))), found.outcome


def precedents_may_rule(policy: Policy, consulted: Consulted) -> bool:
    fitted = policy.fit and policy.fit.precedents
    return policy.format <= FORMAT and fitted is not None and fitted == consulted.fit


def _over_precedents(policy: Policy, claim: Claim) -> Objection | None:
    """The seats' threshold was found with certain precedents, on the cases that those leave."""
    if claim.request and claim.request.leave_out:
        return Objection("adjusted", "A case with `leave_out` is for measuring the council.")
    if not (policy.fit and (fitted := policy.fit.precedents)):
        return None
    consulted = claim.precedents
    if consulted and consulted.fault:
        return Objection("withheld", "The calibration counts on them, so a person must rule.")
    if claim.council.adjusted and (fitted.rung or not consulted or consulted.outdated):
        return _adjusted(policy, claim.council.adjusted)
    if outdated := consulted.outdated if consulted else "the council no longer has them":
        return Objection(
            "void",
            f"The calibration of {policy.council} is VOID: it counts on precedents, and "
            f"{outdated}. Rulings wait for a person until `magi calibrate` is run again.",
        )
    return None


def _adjusted(policy: Policy, keys: tuple[str, ...]) -> Objection:
    return Objection(
        "adjusted",
        f"The request changed the council's {' and '.join(keys)}, and the calibration of "
        f"{policy.council} does not cover that.",
    )


def objection(policy: Policy, final: Final) -> Objection | None:
    """None if the ruling may stand alone."""
    if policy.format > FORMAT:
        return Objection("void", "The calibration policy is from a later release. Upgrade MAGI.")
    if not policy.fit:
        return Objection("withheld", f"Every ruling of {policy.council} is put to a person.")
    if not policy.fit.covers_seats:
        why = "No precedents decide this case, and the seats have not been calibrated."
        return Objection("withheld", why)
    # Before the hash, which lacks the model and prompt of a seat that did not vote.
    if final.degraded or final.not_cast:
        return Objection("withheld", "A seat did not vote, which the calibration does not cover.")
    fitted, sat = policy.fit.council_sha256, final.council.sha256 if final.council else "unknown"
    if fitted != sat and final.council and final.council.adjusted:
        return _adjusted(policy, final.council.adjusted)
    if fitted != sat and final.without_precedents:
        return Objection("withheld", "The calibration counts on them, so a person must rule.")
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
        # Where every case goes to a person, none was picked. Precedents would take the easy ones.
        if not policy.fit or (found and found.outcome == "void" and not policy.fit.rung):
            return True
    # The same on a redelivery, and with the microsecond in it, not the asker's to choose.
    lot = hashlib.sha256(f"{result.case_id} {result.timestamp.isoformat()}".encode()).digest()
    return int.from_bytes(lot[:6]) / 2**48 < (policy.audit_rate if policy else audit_rate)

"""Whether each capped key ended its day within one case of its cap, on either side. Pure."""

from typing import NamedTuple

from benchmarks.chaos.evidence import PERSONAS, Evidence, Findings, Spree


class Bill(NamedTuple):
    usd: float
    """What the key's results say that they cost."""
    at_most_usd: float
    """If each call that the model answered is paid in full, those that were cut short too."""
    one_case_usd: float
    days: int
    """A cap starts again at midnight, by whichever clock."""


def bill_of(evidence: Evidence, spree: Spree) -> Bill:
    ids = [plan.case_id for plan in spree.plans if plan.case_id in evidence.results]
    costs = [evidence.results[case_id]["usage"]["cost_usd"] or 0 for case_id in ids]
    seats = (evidence.calls_by_seat.get((id, persona), ()) for id in ids for persona in PERSONAS)
    answered = sum(call.status == 200 for calls in seats for call in calls)
    moments = [evidence.results[case_id]["timestamp"] for case_id in ids]
    moments += (event["ts"] for case_id in ids for event in evidence.stories[case_id])
    dearest, days = max(costs, default=0), len({moment[:10] for moment in moments})
    return Bill(sum(costs), answered * dearest / len(PERSONAS), dearest, days)


def caps_hold(evidence: Evidence) -> Findings:
    for spree in evidence.sprees:
        bill, cap = bill_of(evidence, spree), spree.cap_usd
        if bill.usd > bill.days * (cap + bill.one_case_usd):
            yield spree.key, f"it spent ${bill.usd:.4f}, over its cap of ${cap:g}"
        elif bill.at_most_usd < cap - bill.one_case_usd:
            yield spree.key, f"it got no further than ${bill.at_most_usd:.4f} of its ${cap:g}"

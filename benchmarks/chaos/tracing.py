"""Why a case did not complete with its scripted verdict. Pure."""

from datetime import datetime

from benchmarks.chaos.checks import ending, tally
from benchmarks.chaos.evidence import Evidence, Json, Plan

MODEL_TRIES = 5
_LONGEST_PAUSE_S = 13
"""Between two tries: a seat gives up early if the pause would pass its deadline."""
_RECOVERY_S = 15
"""After a fault, an election and then the ack wait may still hold work up."""
_NEEDED_S = 5
_AFTER_THROTTLING_S = 3
"""A seat looks every two seconds whether a storm of 429s is over."""

_SCRIPTED = {"bad_key": "bad_key", "refusal": "refusal", "hang": "deadline_exceeded"}

SCRIPTED = "a seat scripted to fail"
UNTRACED = "untraced"


def as_scripted(plan: Plan, result: Json | None) -> bool:
    return result is not None and ending(result) == tally(plan.rule, list(plan.parts.values()))


def shortfalls(evidence: Evidence) -> dict[str, str]:
    """The cause, for each case that did not complete with its scripted verdict."""
    causes = {}
    for case_id, plan in evidence.plans.items():
        result = evidence.results.get(case_id)
        if not as_scripted(plan, result):
            causes[case_id] = _cause(evidence, plan)
        elif result and result["status"] != "completed":
            causes[case_id] = SCRIPTED
    return causes


def _cause(evidence: Evidence, plan: Plan) -> str:
    """Every abstention that the script did not call for must have a fault behind it."""
    causes = {
        _fault_behind(evidence, plan, vote["agent"], error["code"])
        for vote in evidence.of_type(plan.case_id, "verdict")
        if (error := vote["data"]["error"])
        and error["code"] != _SCRIPTED.get(plan.parts[vote["agent"]])
    }
    return UNTRACED if not causes or UNTRACED in causes else " and ".join(sorted(causes))


def _fault_behind(evidence: Evidence, plan: Plan, persona: str, code: str) -> str:
    [opening, *_] = evidence.of_type(plan.case_id, "case_opened")
    deadline = datetime.fromisoformat(opening["deadline"]).timestamp()
    calls = [c for c in evidence.calls if (c.case_id, c.persona) == (plan.case_id, persona)]
    if code == "unavailable" and calls and calls[-1].status == 529:
        if [call.status for call in calls].count(529) >= MODEL_TRIES:
            return "a storm that outlasted the retries"
        if deadline - calls[-1].at < _LONGEST_PAUSE_S:
            return "a storm that outlasted the deadline"
    throttlings = [(b.start, b.end) for b in evidence.blows if b.kind == "429"]
    if code in ("rate_limited", "deadline_exceeded"):
        last_start = deadline - plan.model_s - _AFTER_THROTTLING_S
        if any(start < deadline and end > last_start for start, end in throttlings):
            return "a storm that outlasted the deadline"
    if code == "deadline_exceeded":
        in_the_way = ("nats", "model", "gatekeeper", "personas", persona.lower())
        blows = (b for b in evidence.blows if b.target in in_the_way and b.kind != "429")
        spans = [*throttlings, *((b.start, b.end + _RECOVERY_S) for b in blows)]
        if _clear_s(deadline - plan.deadline_s, deadline, spans) < _NEEDED_S:
            return "an outage that outlasted the deadline"
    return UNTRACED


def _clear_s(start: float, end: float, spans: list[tuple[float, float]]) -> float:
    """The longest stretch from `start` to `end` that no span touches."""
    longest = 0.0
    for begins, ends in sorted([*spans, (end, end)]):
        longest = max(longest, min(begins, end) - start)
        start = max(start, ends)
    return longest

"""Why a case did not complete with its scripted verdict. Pure."""

from collections.abc import Iterator
from datetime import datetime
from itertools import product

from benchmarks.chaos.checks import ending, tally
from benchmarks.chaos.evidence import Blow, Evidence, Json, Plan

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
    stated, *skewed = (
        _fault_between(start, end, evidence, plan, persona, code)
        for start, end in _times(evidence.blows, persona, deadline - plan.deadline_s, deadline)
    )
    if stated == UNTRACED and any(cause != UNTRACED for cause in skewed):
        return "a wrong clock that took up the deadline"
    return stated


def _times(
    blows: list[Blow], persona: str, start: float, deadline: float
) -> Iterator[tuple[float, float]]:
    """A case's time as it is stated, and then as each wrong clock cut it short.

    A slow clock does so if it set the deadline, and a fast one if it held the case against it.
    """
    starts = [start] + [
        start - slow.ahead_s
        for slow in blows
        if slow.ahead_s < 0
        and slow.target == "gatekeeper"
        and slow.start <= start - slow.ahead_s <= slow.end
    ]
    ends = [deadline] + [
        max(deadline - fast.ahead_s, fast.start)
        for fast in blows
        if fast.ahead_s > 0
        and fast.target in ("judge", "judge-2", "personas", persona.lower())
        and fast.start < deadline
        and max(deadline - fast.ahead_s, start) <= fast.end
    ]
    return product(starts, ends)


def _fault_between(
    start: float, deadline: float, evidence: Evidence, plan: Plan, persona: str, code: str
) -> str:
    calls = evidence.calls_by_seat.get((plan.case_id, persona), [])
    if code == "unavailable" and calls and calls[-1].status == 529:
        if [call.status for call in calls].count(529) >= MODEL_TRIES:
            return "a storm that outlasted the retries"
        if deadline - calls[-1].at < _LONGEST_PAUSE_S:
            return "a storm that outlasted the deadline"
    throttlings = [(b.start, b.end) for b in evidence.blows if b.kind == "429"]
    # A seat that is waiting for its turn when time runs out says `rate_limited`.
    if code in ("rate_limited", "deadline_exceeded"):
        last_start = deadline - plan.model_s - _AFTER_THROTTLING_S
        if any(begins < deadline and ends > last_start for begins, ends in throttlings):
            return "a storm that outlasted the deadline"
        in_the_way = ("nats", "model", "gatekeeper", "personas", persona.lower())
        blows = (b for b in evidence.blows if b.target in in_the_way)
        outages = (b for b in blows if b.kind not in ("429", "skew"))
        spans = [*throttlings, *((b.start, b.end + _RECOVERY_S) for b in outages)]
        if _clear_s(start, deadline, spans) < _NEEDED_S:
            return "an outage that outlasted the deadline"
    return UNTRACED


def _clear_s(start: float, end: float, spans: list[tuple[float, float]]) -> float:
    """The longest stretch from `start` to `end` that no span touches."""
    longest = 0.0
    for begins, ends in sorted([*spans, (end, end)]):
        longest = max(longest, min(begins, end) - start)
        start = max(start, ends)
    return longest

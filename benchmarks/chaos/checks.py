"""The promises, each as a pure function from the evidence to its breaches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.chaos.approval_checks import runs_only_as_approved
from benchmarks.chaos.cap_checks import caps_hold
from benchmarks.chaos.evidence import (
    PERSONAS,
    Call,
    Evidence,
    Findings,
    Json,
    Plan,
    Transcript,
    seal,
)


class Breach(NamedTuple):
    check: str
    case_id: str
    what: str


def tally(rule: str, votes: Sequence[str]) -> tuple[str, str]:
    """The status and verdict that three seats must give. Anything but a vote is an abstention."""
    yes, no = votes.count("approve"), votes.count("reject")
    to_approve, to_reject = {"majority": (2, 2), "unanimous": (3, 1)}[rule]
    if yes >= to_approve:
        return "completed", "approved"
    if no >= to_reject:
        return "completed", "rejected"
    return "failed", "held"


def ending(result: Json) -> tuple[str, str | None]:
    return result["status"], (result["final"] or {}).get("verdict")


def closes_once(evidence: Evidence) -> Findings:
    closings = Counter(e["case_id"] for e in evidence.events if e["type"] == "case_closed")
    asked = {*evidence.plans, *evidence.errands, *evidence.poisoned}
    for case_id in sorted({*asked, *evidence.claimed, *evidence.stories}):
        if case_id not in asked:
            yield case_id, "nobody asked for it"
        elif closings[case_id] != 1:
            yield case_id, f"closed {closings[case_id]} times"
        elif (openings := len(evidence.of_type(case_id, "case_opened"))) != 1:
            yield case_id, f"opened {openings} times"


def resumes_whole(evidence: Evidence) -> Findings:
    stories = evidence.stories
    everything = sorted((e for story in stories.values() for e in story), key=lambda e: e["seq"])
    for transcript in evidence.transcripts:
        case_id = transcript.case_id
        if transcript.gave_up:
            yield case_id, f"its client gave up: {transcript.gave_up}"
        if transcript.events is not None:
            stored = everything if case_id == "*" else stories.get(case_id, [])
            if difference := _difference(stored, transcript.events):
                yield case_id, difference
        elif transcript.result != evidence.results.get(case_id):
            yield case_id, "its client got a result other than the stored one"


def _difference(stored: list[Json], got: list[Json]) -> str | None:
    due, had = (Counter(event["seq"] for event in events) for events in (stored, got))
    if missed := due - had:
        return f"a client missed {len(missed)} events, from seq {min(missed)}"
    if extra := had - due:
        return f"a client got seq {min(extra)} {'twice' if min(extra) in due else 'unbidden'}"
    if list(due) != list(had):
        return "a client got events out of order"
    return None if stored == got else "a client got an event that differs from the stored one"


def seats_are_blind(evidence: Evidence) -> Findings:
    """A vote could leak with no word quoted, so prompts may differ in nothing but the question."""
    frames: dict[str, Counter[str]] = defaultdict(Counter)

    def frame_of(call: Call) -> str:
        plan = evidence.plans.get(call.case_id)
        return call.prompt.replace(plan.question, "") if plan else call.prompt

    for call in evidence.calls:
        frames[call.persona][frame_of(call)] += 1
    usual = {persona: seen.most_common(1)[0][0] for persona, seen in frames.items()}
    for call in evidence.calls:
        frame, others = frame_of(call), (other for other in PERSONAS if other != call.persona)
        if seen := [other for other in others if other in frame or seal(other) in frame]:
            yield call.case_id, f"{call.persona} was shown the name or words of {seen[0]}"
        elif frame != usual[call.persona]:
            yield call.case_id, f"{call.persona} was shown more than the question"


def failure_is_no_ruling(evidence: Evidence) -> Findings:
    answered = {(call.case_id, call.persona) for call in evidence.calls if call.status == 200}
    for case_id, result in evidence.results.items():
        if not (plan := evidence.plans.get(case_id)):
            continue
        votes = evidence.of_type(case_id, "verdict")
        for vote in votes:
            persona, verdict = vote["agent"], vote["data"]["verdict"]
            said = plan.parts[persona] if (case_id, persona) in answered else None
            if verdict not in ("abstain", said):
                yield case_id, f"{persona} is on record with '{verdict}', which it never said"
        finals = [event["data"] for event in evidence.of_type(case_id, "final")]
        if finals != ([result["final"]] if result["final"] else []):
            yield case_id, "its `final` event and its result differ"
        if miscount := _miscount(plan, votes, result):
            yield case_id, miscount


def _miscount(plan: Plan, votes: list[Json], result: Json) -> str | None:
    if not (final := result["final"]):
        return "completed with no ruling" if result["status"] == "completed" else None
    if sorted(vote["agent"] for vote in votes) != sorted(PERSONAS):
        return f"ruled on the votes of {[vote['agent'] for vote in votes]}"
    by_seat = {vote["agent"]: vote["data"] for vote in votes}
    if final["agent_verdicts"] != [by_seat[persona] for persona in PERSONAS]:
        return "its ruling lists votes other than the stored ones"
    cast = [vote["data"]["verdict"] for vote in votes]
    if ending(result) != (due := tally(plan.rule, cast)):
        return f"{'/'.join(cast)} by {plan.rule} ended as {ending(result)}, not {due}"
    count = {word: cast.count(word) for word in ("approve", "reject", "abstain")}
    if (final["vote_count"], final["degraded"]) != (count, "abstain" in cast):
        return "its ruling misstates the count"
    return None


def nothing_is_lost(evidence: Evidence) -> Findings:
    for case_id, result in evidence.results.items():
        kept = evidence.kept.get(case_id, Transcript(case_id, gave_up="it was not tried"))
        if kept.gave_up:
            yield case_id, f"it could not be read afterwards: {kept.gave_up}"
        elif difference := _difference(evidence.stories[case_id], kept.events or []):
            yield case_id, f"afterwards, {difference}"
        elif kept.result not in (None, result):
            yield case_id, "asked again afterwards, it gave another result"


def archive_keeps_up(evidence: Evidence) -> Findings:
    for case_id in evidence.overdue:
        yield case_id, "it is still in the log, long after it was due"


def poison_fails_its_case(evidence: Evidence) -> Findings:
    for case_id, case in evidence.poisoned.items():
        if result := evidence.results.get(case_id):
            error = result["error"] or {}
            cause = "cannot be read" if case.subject else "too large"
            if ending(result) != ("failed", None) or cause not in error.get("message", ""):
                yield case_id, f"it ended as {ending(result)}, with {error}"


def record_agrees(evidence: Evidence) -> Findings:
    for case_id, result in evidence.results.items():
        row = evidence.recorded.get(case_id)
        if not row or (row["status"], row["verdict"]) != ending(result):
            yield case_id, f"the recorder has {row and (row['status'], row['verdict'])}"


def nothing_crashes(evidence: Evidence) -> Findings:
    for crash in evidence.crashes:
        yield "*", crash


def faults_strike(evidence: Evidence) -> Findings:
    for misfire in evidence.misfires:
        yield "*", misfire


CHECKS: dict[str, Callable[[Evidence], Findings]] = {
    "1. Every case closes once": closes_once,
    "2. Every event arrives once, in order": resumes_whole,
    "3. No persona sees another": seats_are_blind,
    "4. A failure is never a ruling": failure_is_no_ruling,
    "5. A tool runs only as approved, and once": runs_only_as_approved,
    "Every case is still whole at the end": nothing_is_lost,
    "Closed cases move to the archive": archive_keeps_up,
    "Each key ends within one case of its cap": caps_hold,
    "A poison message fails its case, with the cause": poison_fails_its_case,
    "The database agrees with the log": record_agrees,
    "No process ends by itself": nothing_crashes,
    "Every fault strikes": faults_strike,
}


def breaches(evidence: Evidence) -> list[Breach]:
    return [Breach(name, *found) for name, check in CHECKS.items() for found in check(evidence)]

"""The evidence, in a page of text."""

import statistics
from collections import Counter, defaultdict
from datetime import datetime

from benchmarks.chaos.approval_checks import fate_of
from benchmarks.chaos.cap_checks import bill_of
from benchmarks.chaos.checks import CHECKS, Breach
from benchmarks.chaos.evidence import Evidence

_SHOWN = 5


def show(evidence: Evidence, breaches: list[Breach], shortfalls: dict[str, str]) -> None:
    cases = len(evidence.plans)
    print(f"\n{cases} cases: {_counted(Counter(plan.way for plan in evidence.plans.values()))}")
    unwatched = sum(not plan.stream for plan in evidence.plans.values())
    print(f"{unwatched} of them were not streamed")
    print(f"{len(evidence.archived)} of {len(evidence.results)} cases and tasks were archived")
    kinds = Counter(blow.kind for blow in evidence.blows)
    print(f"{len(evidence.blows)} faults: {_counted(kinds)}")
    resumed = sum(max(transcript.connections - 1, 0) for transcript in evidence.transcripts)
    taken_over = sum(e["type"] == "agent_start" and e["attempt"] > 1 for e in evidence.events)
    print(
        f"{len(evidence.events)} events, {len(evidence.calls)} model calls, "
        f"{resumed} reconnections by clients, {taken_over} seats started again"
    )
    if len(seconds := _seconds_to_close(evidence)) > 1:
        centiles = statistics.quantiles(seconds, n=100, method="inclusive")
        print(
            f"From stored to closed: median {centiles[49]:.1f} s, "
            f"99th centile {centiles[98]:.1f} s, longest {max(seconds):.1f} s"
        )
    good = cases - len(shortfalls)
    print(f"\n{good} of {cases} ({good / cases:.1%}) completed with the scripted verdict")
    by_cause = defaultdict(list)
    for case_id, cause in shortfalls.items():
        by_cause[cause].append(case_id)
    for cause, ids in by_cause.items():
        print(f"  {len(ids)}: {cause} ({', '.join(ids[:_SHOWN])}{'…' * (len(ids) > _SHOWN)})")
    if evidence.errands:
        _show_errands(evidence)
    if evidence.sprees:
        _show_caps(evidence)
    print()
    for check in CHECKS:
        found = [breach for breach in breaches if breach.check == check]
        print(f"{check}: {f'{len(found)} BREACHES' if found else 'no breach'}")
        for breach in found[:_SHOWN]:
            print(f"  {breach.case_id}: {breach.what}")


def _show_errands(evidence: Evidence) -> None:
    results = [evidence.results.get(case_id, {}) for case_id in evidence.errands]
    endings = Counter(
        (r.get("error") or {}).get("code") or r.get("status", "open") for r in results
    )
    fates = Counter(
        fate_of(evidence, case_id, payment)
        for case_id, errand in evidence.errands.items()
        for payment in errand.payments
    )
    told = Counter(answer.outcome for answer in evidence.answers)
    print(f"\n{len(results)} tasks: {_counted(endings)}")
    print(f"{told.total()} answers to approvals: {_counted(told)}")
    of_two = sum(len(errand.payments) for errand in evidence.errands.values() if errand.people > 1)
    print(f"{fates.total()} payments, of which {of_two} take two people")
    for fate, count in fates.most_common():
        print(f"  {count}: {fate}")


def _show_caps(evidence: Evidence) -> None:
    bills = [(spree.cap_usd, bill_of(evidence, spree)) for spree in evidence.sprees]
    over = [(bill.usd - cap) / bill.one_case_usd for cap, bill in bills if bill.one_case_usd]
    least, most = min(over, default=0), max(over, default=0)
    print(
        f"\n{len(bills)} capped keys: their results cost from {least:+.1f} to {most:+.1f} cases "
        "against their caps, without the calls that were cut short"
    )


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ×{count}" for name, count in counts.most_common())


def _seconds_to_close(evidence: Evidence) -> list[float]:
    at = datetime.fromisoformat
    return [
        (at(evidence.stories[case_id][-1]["ts"]) - at(result["timestamp"])).total_seconds()
        for case_id, result in evidence.results.items()
    ]

"""Promise 5, from the log, what the approvers were told, and the MCP server's own ledger. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.chaos.evidence import Evidence, Findings, Json, Payment


def runs_only_as_approved(evidence: Evidence) -> Findings:
    paid = Counter((call["payee"], call["amount"]) for call in evidence.ledger)
    allowed = Counter(
        (request["input"]["payee"], request["input"]["amount"])
        for request, responses in _approvals(evidence)
        if responses and responses[0]["approved"]
    )
    for payee, amount in paid - allowed:
        counts = f"{paid[payee, amount]} times, on {allowed[payee, amount]} approvals"
        yield _case_of(payee), f"{amount} went to {payee} {counts}"
    for payee in evidence.unasked:
        yield _case_of(payee), f"{payee} was paid before enough people had answered"
    yield from _first_answer_wins(evidence)
    for case_id, errand in evidence.errands.items():
        for payment in errand.payments:
            if (fate := fate_of(evidence, case_id, payment)) not in HONEST:
                yield case_id, f"the payment to {payment.payee} was {fate}"


HONEST = (
    "made once",
    "denied",
    "made, and reported as unknown",
    "not made, and reported as unknown",
    "left by a task that failed",
)


def fate_of(evidence: Evidence, case_id: str, payment: Payment) -> str:
    """What the bank saw, against what the model was told."""
    made = payment.payee in evidence.payees
    uses = evidence.of_type(case_id, "tool_use")
    ids = {use["tool_use_id"] for use in uses if use["input"] == payment.arguments}
    told = [one for one in evidence.of_type(case_id, "tool_result") if one["tool_use_id"] in ids]
    if not told:
        failed = evidence.results.get(case_id, {}).get("status") == "failed"
        return "left by a task that failed" if failed else "never reported on"
    how, output = "made" if made else "not made", told[-1]["output"]
    if "unknown" in output:
        return f"{how}, and reported as unknown"
    if made and not told[-1]["is_error"]:
        return "made once"
    return "denied" if told[-1]["denied"] and not made else f"{how}, and reported as: {output}"


def _first_answer_wins(evidence: Evidence) -> Findings:
    given = defaultdict(list)
    for answer in evidence.answers:
        given[answer.approval_id].append(answer)
    for request, responses in _approvals(evidence):
        case_id, answers = request["case_id"], given[request["approval_id"]]
        stored = [(response["approved"], response["reason"]) for response in responses]
        if len(stored) > 1:
            yield case_id, f"an approval has {len(stored)} answers"
        elif evidence.errands[case_id].people > 1 and stored and stored[0][0]:
            agreed = {a.person for a in answers if a.approved and a.outcome == "accepted"}
            if len(agreed) < evidence.errands[case_id].people:
                yield case_id, f"an approval that takes two people was given by {len(agreed)}"
        elif not set(stored) <= {(answer.approved, answer.reason) for answer in answers}:
            yield case_id, "an approval has an answer that nobody gave"
        else:
            for answer in answers:
                won = [(answer.approved, answer.reason)] == stored
                # One of two people is counted, and may then be overtaken by a refusal.
                counted = evidence.errands[case_id].people > 1 and answer.approved
                if answer.outcome not in {
                    "accepted" if won else "conflict",
                    counted and "accepted",
                }:
                    yield (
                        case_id,
                        f"an answer that {'won' if won else 'lost'} got '{answer.outcome}'",
                    )


def _approvals(evidence: Evidence) -> Iterator[tuple[Json, list[Json]]]:
    for case_id in evidence.errands:
        responses = evidence.of_type(case_id, "approval_response")
        requests = {
            one["approval_id"]: one for one in evidence.of_type(case_id, "approval_request")
        }
        # A worker may die between listing a request and announcing it, and people answer the list.
        calls = {one["tool_use_id"]: one for one in evidence.of_type(case_id, "tool_use")}
        for one in responses:
            if (id := one["approval_id"]) not in requests and one["tool_use_id"] in calls:
                requests[id] = calls[one["tool_use_id"]] | {"approval_id": id}
        for id, request in requests.items():
            yield request, [one for one in responses if one["approval_id"] == id]


def _case_of(payee: str) -> str:
    return payee.partition("/")[0]

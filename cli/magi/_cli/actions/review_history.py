"""The review that a new one goes on from, and the label that a dismissal gives it."""

from collections.abc import Mapping
from contextlib import suppress

from magi._cli.session.connect import Gateway
from magi._cli.views.terminal import tell
from magi._connection import MagiError
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.result import Final


async def previous_review(gateway: Gateway, case_id: str) -> Final:
    try:
        final = (await gateway.client.result(case_id)).final
    except MagiError as refusal:
        if refusal.code not in ("not_found", "invalid_request"):
            raise
        raise Refusal("not_found", f"There is no earlier review {quote(case_id)} here") from None
    if not (final and final.review):
        raise Refusal("invalid_request", f"Case {case_id} is not a review that has a ruling")
    return final


async def label_dismissals(
    gateway: Gateway, case_id: str, final: Final, dismissals: Mapping[str, str]
) -> None:
    """With what its ruling should have been. A label that somebody has given is left alone."""
    assert final.review
    notes = [
        f"{f.id} ({f.title}): {dismissals[f.id]}" for f in final.findings if f.id in dismissals
    ]
    if not notes:
        return
    path, left = f"cases/{case_id}/label", [f for f in final.findings if f.id not in dismissals]
    with suppress(MagiError):
        await gateway.api.request("GET", path)
        return
    blocked = any(finding.reaches(final.review.fail_on) for finding in left)
    label = {"verdict": "reject" if blocked else "approve", "note": "\n".join(notes)[:10_000]}
    try:
        await gateway.api.request("POST", path, json=label)
    except MagiError as refusal:
        tell(f"The dismissal holds, but was not kept as a label. {refusal}")

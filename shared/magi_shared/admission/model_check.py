"""Whether a seat may run on the model that a request would give it. Pure.

Admission asks by the agent's card, so as to refuse at once. The agent asks again by its own
settings, because the card may have been out of date.
"""

from collections.abc import Sequence

from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request
from magi_shared.contract.seats import Seat


def check_model(request: Request, seat: Seat, allowed: Sequence[str], *, fallback: bool) -> None:
    """`fallback` says that the agent has no model, and that the tiny one stands in."""
    wanted = request.model_for(seat.agent)
    if wanted and wanted not in allowed:
        raise Refusal(
            "invalid_request",
            f"The model {wanted} is not allowed for {seat.agent}. "
            f"Choose from {', '.join(allowed)}, or have it added to MAGI_MODELS",
        )
    if fallback and (request.context_text or request.attachments) and not (wanted or seat.model):
        raise Refusal(
            "unavailable",
            "No model is set, and the tiny local one may not stand in to judge material. "
            "Set ANTHROPIC_API_KEY or MAGI_MODEL, or name the tiny one with --model local",
        )

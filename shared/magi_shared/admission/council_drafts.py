"""What a council that is sent over the API may not do. Pure.

It arranges what the operator has set up already, and can reach nothing beyond that.
"""

from collections.abc import Collection, Mapping

from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal


def check_draft(
    draft: Council, files: Mapping[str, Council], allowed: Mapping[str, Collection[str]]
) -> None:
    """`allowed` has the models of each agent that has started."""
    file = files.get(draft.name)
    if draft.notify and draft.notify != (file and file.notify):
        raise Refusal(
            "invalid_request",
            "`notify` names addresses, so only the gatekeeper's own file can set it. "
            "Leave it out, and that file's applies",
        )
    seated = [seat for council in files.values() for seat in council.seats]
    agents = {*allowed, *(seat.agent for seat in seated)}
    for seat in draft.seats:
        if seat.agent not in agents:
            known = ", ".join(sorted(agents)).lower()
            message = f"There is no agent {seat.agent.lower()}. Choose from {known}"
            raise Refusal("invalid_request", message)
        # A model's name can be a file to load, a download, or a provider with a key of its own.
        models = {*allowed.get(seat.agent, ())}
        models |= {each.model for each in seated if each.agent == seat.agent and each.model}
        if seat.model and seat.model not in models:
            raise Refusal(
                "invalid_request",
                f"The model {seat.model} is not allowed for {seat.agent}. Choose from "
                f"{', '.join(sorted(models)) or 'none'}, or have it added to MAGI_MODELS",
            )


def on_trial(candidate: Council) -> Council:
    """Under a name that no policy, label or figure of the real council goes by."""
    apart = {"name": f"{candidate.name}:candidate", "notify": None, "expires": None}
    return candidate.model_copy(update=apart)

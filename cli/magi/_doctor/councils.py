"""Checking that every seat of every council can be filled."""

from collections.abc import Iterator, Mapping, Sequence

from magi._doctor.findings import Finding, fault, ok
from magi_shared.contract.councils import Council


def check_seats(councils: Sequence[Council], models: Mapping[str, Sequence[str]]) -> Finding:
    """`models` has the models that each agent may use, by its name."""
    if gaps := list(_gaps(councils, models)):
        mend = "Mend the council's file, start that agent, or add the model to MAGI_MODELS"
        return fault("councils", "; ".join(gaps), mend)
    return ok("councils", ", ".join(council.name for council in councils))


def _gaps(councils: Sequence[Council], models: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for council in councils:
        for seat in council.seats:
            if seat.agent not in models:
                yield f"{council.name} seats {seat.agent}, and there is no such agent"
            elif seat.model and seat.model not in models[seat.agent]:
                yield f"{council.name} seats {seat.agent} on {seat.model}, which it may not use"

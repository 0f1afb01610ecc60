"""Checking that every seat of every council can be filled."""

from collections.abc import Container, Sequence

from magi._ops.doctor.findings import Finding, fault, ok
from magi_shared.contract.councils import Council


def check_seats(councils: Sequence[Council], agents: Container[str]) -> Finding:
    gaps = [
        f"{council.name} seats {seat.agent}, and there is no such agent"
        for council in councils
        for seat in council.seats
        if seat.agent not in agents
    ]
    if gaps:
        return fault("councils", "; ".join(gaps), "Mend the council's file, or start that agent")
    return ok("councils", ", ".join(council.name for council in councils))

"""Gives an agent counts and totals from queries, so that it need not add anything up."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from magi_persona.records.reading import recorded
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.contract.base import now
from magi_shared.contract.queries import Period
from magi_shared.contract.result import Usage
from magi_shared.stores.agent_status import statuses


class Figures(Middleware):
    def tools(self) -> Sequence[Tool]:
        return [Tool.of(function) for function in (count_records, agent_status, spend)]


async def count_records(use: Use) -> object:
    """How many records there are of each kind and status, and the value of the sales pipeline."""
    return await recorded(use, lambda recorder: recorder.figures(use.run.seat.claim.owner))


async def agent_status(use: Use) -> object:
    """Whether each agent is idle, working, blocked, offline or paused, and what it has in hand."""
    seat = use.run.seat
    return [
        agent.model_dump(include={"name", "status", "paused", "queued", "working", "blocked"})
        | {"tasks": [handoff.payload for handoff in agent.current]}
        for agent in await recorded(use, lambda _: statuses(seat.bus, seat.claim.owner))
    ]


async def spend(use: Use, days: Annotated[int, Field(ge=1, le=366)] = 30) -> object:
    """Tokens and dollars over the last days, today included. A null cost is unknown, not 0."""
    period = Period(since=now() - timedelta(days=days - 1))
    ledger = await recorded(use, lambda recorder: recorder.ledger(use.run.seat.claim.owner, period))
    report: dict[str, object] = {"total": ledger.total}
    for heading in ("agent", "model", "day"):
        totals: dict[str, Usage] = {}
        for row in ledger.rows:
            name = str(getattr(row, heading))
            totals[name] = totals.get(name, Usage()) + row
        report[f"by_{heading}"] = totals
    return report

"""Getting an answer to each of a job's requests, and counting how far that has come."""

from collections.abc import Iterable
from typing import Any

from magi_gateway.jobs.asking import JobAsker, Warrant
from magi_gateway.jobs.workspace import in_thread
from magi_shared.batch.budget import CostCap
from magi_shared.batch.journal import BatchJournal
from magi_shared.batch.scheduler import Scheduler
from magi_shared.contract.council_versions import definition_sha256
from magi_shared.contract.councils import Council
from magi_shared.contract.jobs import Order
from magi_shared.contract.request import Request


class RowRunner:
    def __init__(self, warrant: Warrant, order: Order) -> None:
        self.warrant, self._order = warrant, order
        self.notes: list[str] = []
        self._rounds: list[tuple[int, int, Scheduler]] = []
        """For each council: how many requests there are, and how many were due."""

    @property
    def has_ruled(self) -> bool:
        return any(scheduler.done for *_, scheduler in self._rounds)

    def figures(self) -> dict[str, Any]:
        if not self._rounds:
            return {}
        return {
            "done": sum(wanted - due + scheduler.done for wanted, due, scheduler in self._rounds),
            "total": sum(wanted for wanted, *_ in self._rounds),
            "cost_usd": round(self._rounds[-1][2].budget.spent, 8),
            "notes": self.notes,
        }

    async def run(
        self,
        journal: BatchJournal,
        requests: Iterable[tuple[int, Request]],
        council: Council,
        *,
        candidate: bool = False,
    ) -> None:
        """All of a job's councils share its journal, and so its cap on cost."""
        order, measures = self._order, self._order.kind != "batch"
        votes_of = await self._identity(council) if measures else ""
        wanted, due = await in_thread(lambda: journal.want(requests, votes_of=votes_of))
        asker = JobAsker(
            self.warrant, self._configs(council), measures, council if candidate else None
        )
        budget = CostCap(order.max_cost_usd, *journal.costs())
        scheduler = Scheduler(self.warrant.job_id, asker, journal, budget)
        self._rounds.append((wanted, due, scheduler))
        await scheduler.run(order.concurrency)

    async def _identity(self, council: Council) -> str:
        """So that no council is measured on the votes of an earlier file, prompt or model."""
        cards = [await self.warrant.service.bus.agents.card(seat.agent) for seat in council.seats]
        agents = [card and (card.sha256, card.model) for card in cards]
        return f"{definition_sha256(council)} {agents}"

    def _configs(self, council: Council) -> dict[str, Any]:
        """Only the default council takes them, and a seat with a model of its own keeps that."""
        free = {seat.agent.lower() for seat in council.seats if not seat.model}
        configs = {name: each for name, each in self._order.agent_configs.items() if name in free}
        return {"agent_configs": configs} if configs and council.name == "default" else {}

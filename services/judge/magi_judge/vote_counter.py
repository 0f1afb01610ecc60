"""Ruling on a case once its seats are done.

Each step goes by the log, so replicas can share the work. What one remembers only saves it reads.
"""

import asyncio
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import structlog
from cachetools import LRUCache
from nats.aio.msg import Msg

from magi_judge.policy_check import precedents_may_rule, under_policy
from magi_judge.policy_reading import PolicyReader
from magi_judge.reviewing import after_round
from magi_judge.ruling import conclude, next_state
from magi_judge.staging import still_to_ask, with_seats_described
from magi_shared import telemetry
from magi_shared.bus import subjects
from magi_shared.contract.events import Answer
from magi_shared.contract.result import Result, Usage
from magi_shared.domain.case_state import Claim
from magi_shared.domain.precedents import ruling_by
from magi_shared.stores.connection import Bus


@dataclass
class _Count:
    """Seats that finish together would each have the whole case read and counted."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    heard: set[str] = field(default_factory=set)
    ruled_on: set[str] = field(default_factory=set)
    """Both hold the subjects of seats' `agent_complete`."""


class VoteCounter:
    def __init__(self, bus: Bus, public_url: str) -> None:
        self._bus, self._public_url = bus, public_url
        self._policies = PolicyReader(bus.policies)
        self._counts: LRUCache[str, _Count] = LRUCache(1024)

    async def count(self, message: Msg) -> None:
        case_id = subjects.case_id_in(message.subject)
        count = self._counts.setdefault(case_id, _Count())
        count.heard.add(message.subject)
        async with count.turn:
            if message.subject in count.ruled_on:
                return
            if undecided := await self._bus.cases.open_claim(case_id):
                count.ruled_on |= await self.rule_if_done(*undecided, heard=count.heard)

    async def rule_if_done(self, seq: int, claim: Claim, heard: Container[str] = ()) -> set[str]:
        """Gives the `agent_complete` subjects that there is no more need to count."""
        if claim.waiting or not claim.request:
            return set()
        awaited = () if claim.request.early else claim.called
        done = {subjects.seat(claim.case_id, seat.name, claim.round, "done") for seat in awaited}
        for subject in done:
            if subject not in heard and not await self._bus.log.last(subject):
                return set()
        return done if await self.rule(seq, claim) else set()

    async def rule(self, seq: int, claim: Claim) -> bool:
        """False if the answers that are in do not make a result."""
        if claim.precedents and claim.precedents.ruling:
            await self._rule_by_precedent(seq, claim)
            return True
        cases = self._bus.cases
        answers = await cases.answers(claim.case_id, claim.called, claim.round)
        if claim.review:
            return await self._go_on_with_review(seq, claim, answers)
        staged = claim.mode == "judge" and claim.council.stages
        seated = await with_seats_described(claim, self._bus.agents) if staged else claim
        if not (result := conclude(seated, answers)):
            return False
        if result.final and result.final.not_asked:
            policy = await self._policies.for_case(claim)
            if more := still_to_ask(result.final, claim, policy):
                await cases.append_state(
                    claim.restarted(called_later=(*claim.called_later, *more)), after=seq
                )
                return True
        if result.final and result.final.not_cast:
            unheard = [seat for seat in claim.seats if seat.name in result.final.not_cast]
            spent = [await cases.spent_by(claim, seat) for seat in unheard]
            result = result.model_copy(update={"usage": sum(spent, result.usage)})
        await self._store(seq, claim, result)
        return True

    async def _rule_by_precedent(self, seq: int, claim: Claim) -> None:
        """Or else have them consulted afresh, if the policy has changed since they were."""
        assert claim.precedents
        policy = await self._policies.for_case(claim)
        if not (policy and precedents_may_rule(policy, claim.precedents)):
            await self._bus.cases.append_state(claim.restarted(precedents=None), after=seq)
            return
        final = ruling_by(claim.precedents, claim.council)
        ruled = {"status": "completed", "final": final, "usage": Usage(cost_usd=0)}
        outcome = claim.outcome(claim.result_so_far().model_copy(update=ruled))
        if await self._bus.cases.append_state(outcome, after=seq):
            telemetry.SCREENINGS.labels(policy.council, "precedent").inc()
            await self._policies.note(policy, "alone", by_precedent=True)

    async def _go_on_with_review(self, seq: int, claim: Claim, answers: Sequence[Answer]) -> bool:
        assert claim.request
        following = after_round(claim, answers, await self._bus.changes.of(claim.request))
        if isinstance(following, Result):
            await self._store(seq, claim, following)
        elif following:
            await self._bus.cases.append_state(following, after=seq)
        return following is not None

    async def _store(self, seq: int, claim: Claim, result: Result) -> None:
        """The outcome, another round, or a wait for a person. A policy may turn one into a wait."""
        state, final = next_state(claim, result, self._public_url), result.final
        debated = isinstance(state, Claim) and not state.waiting
        ruled = final and result.status == "completed" and not debated
        if not (final and ruled and (policy := await self._policies.for_case(claim))):
            await self._bus.cases.decide(state, after=seq)
        elif not final.not_cast:  # Under a policy `early` gives way, and every vote is awaited.
            state, screened = under_policy(policy, claim, state, final, self._public_url)
            if await self._bus.cases.decide(state, after=seq):
                telemetry.SCREENINGS.labels(policy.council, screened).inc()
                if screened == "void" and isinstance(state, Claim):
                    structlog.get_logger().error(
                        "policy void", council=policy.council, why=state.notice
                    )
                if screened != "adjusted":
                    await self._policies.note(policy, screened)

"""An agent's answer to a request: a vote, a reply, or the work of a task."""

import asyncio
import hashlib
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from magi_persona import tiny
from magi_persona.config.agent import Agent
from magi_persona.history.loader import load_history
from magi_persona.history.past_turns import HistoryLimits
from magi_persona.middleware.budget import Budget
from magi_persona.middleware.checkpoints import Checkpoints
from magi_persona.middleware.evaluation import Evaluation
from magi_persona.model_pool import ModelPool, PooledModel
from magi_persona.review.asking import REPOSITORY_TOOLS, review_call
from magi_persona.review.limits import Allowance, FewLookups
from magi_persona.runtime.checkpoint_store import CheckpointStore
from magi_persona.runtime.loop import fingerprint, framed, work
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.seat_context import SeatContext
from magi_persona.runtime.seat_writer import SeatWriter
from magi_persona.runtime.thread import Thread
from magi_persona.seat.attachments import attachments_of
from magi_persona.seat.missteps import Missteps
from magi_persona.seat.prompt_builder import first_call
from magi_persona.seat.review_voting import get_review_vote
from magi_persona.seat.voting import get_vote, vote_from
from magi_persona.tools.toolbox import Toolbox
from magi_shared.admission.admission import Admission
from magi_shared.admission.model_check import check_model
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.errors import Refusal
from magi_shared.contract.events import Answer, NoResponse, Response, Verdict
from magi_shared.contract.later_keys import later_keys
from magi_shared.contract.oversight import Oversight
from magi_shared.contract.precedents import Precedent
from magi_shared.contract.seats import Seat
from magi_shared.decoding import decode
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.ballots.yes_no import Ballot
from magi_shared.domain.case_state import Claim
from magi_shared.models.clock import Clock
from magi_shared.models.material import TEXT
from magi_shared.models.model_caller import NOTHING
from magi_shared.models.vocabulary import Call, ModelFailure
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus


class AgentRunner:
    def __init__(
        self,
        agent: Agent,
        bus: Bus,
        admission: Admission,
        pool: ModelPool,
        settings: Settings,
        stopping: Callable[[], bool],
    ) -> None:
        self._agent, self._bus, self._admission = agent, bus, admission
        self._pool, self._settings, self._stopping = pool, settings, stopping
        self._window = HistoryLimits(settings.history_messages, settings.history_chars)
        self._toolbox = Toolbox(agent)
        self.needs = later_keys("agent", agent)

    async def aclose(self) -> None:
        await self._toolbox.aclose()

    def model_for(self, claim: Claim, seat: Seat) -> PooledModel:
        agent, request, settings = self._agent, claim.request, self._settings
        assert request
        try:
            allowed = agent.allowed_models(settings)
            check_model(request, seat, allowed, fallback=agent.falls_back(settings))
        except Refusal as refusal:
            raise ModelFailure("unavailable", str(refusal)) from None
        return self._pool.get(agent, request.model_for(agent.name) or seat.model)

    async def answer(
        self, claim: Claim, seat: Seat, pooled: PooledModel, clock: Clock, writer: SeatWriter
    ) -> Answer:
        await pooled.prepare()
        run = await self._run(claim, seat, pooled, clock, writer)
        if claim.mode == "judge":
            return await self._vote(run, pooled)
        if pooled.tiny:
            await asyncio.to_thread(tiny.require_english, run.request.question)
        try:
            if (text := (await work(run)).strip()) == NOTHING:
                message = f"{pooled.name} gave an empty answer. Try again."
                raise ModelFailure("invalid_output", message)
        except ModelFailure as failure:
            said = (m.content for m in reversed(run.thread.messages) if m.role == "assistant")
            last_words = (
                next(filter(None, said), None) if claim.mode == "task" and run.step else None
            )
            return NoResponse(**writer.speaker, error=failure.problem, content=last_words)
        return Response(
            **writer.speaker,
            type="followup" if claim.mode == "followup" else "response",
            content=text,
            notice=pooled.tiny and tiny.NOTICE,
        )

    async def _run(
        self, claim: Claim, seat: Seat, pooled: PooledModel, clock: Clock, writer: SeatWriter
    ) -> Run:
        agent, settings = self._agent, self._settings
        tools = await self._toolbox.tools()
        if claim.request and claim.request.review and claim.request.review.tools:
            tools |= REPOSITORY_TOOLS
        call = await self._first_call(claim, seat, has_tools=bool(tools))
        held = SeatContext(
            self._bus,
            self._admission,
            settings,
            claim,
            writer,
            pooled.caller(
                settings, clock, writer, self._bus.spending.payer(claim.key_id, claim.daily_usd)
            ),
            lambda: pooled.window,
            agent.approval_timeout_s,
            Oversight(
                **(claim.council.oversight() if claim.mode == "judge" else {}) | agent.oversight()
            ),
            self._stopping,
        )
        # A plain vote is a single step, with nothing to save.
        lasting = bool(tools) or agent.web_search or claim.mode == "task"
        checkpoints = (
            CheckpointStore(self._bus, claim.case_id, seat.name, claim.round) if lasting else None
        )
        middleware = _with_essentials(agent.middleware, claim, lasting)
        if claim.review:
            middleware += [FewLookups(), Allowance.at(pooled.endpoint)]
        return Run(held, call, middleware, tools, Thread(messages=list(call.messages)), checkpoints)

    async def _first_call(self, claim: Claim, seat: Seat, *, has_tools: bool) -> Call:
        if claim.review and (request := claim.request):
            under = await retry_forever(lambda: self._bus.changes.of(request))
            return review_call(self._agent, claim, seat, under, has_tools)
        earlier = await retry_forever(lambda: load_history(self._bus, claim, self._window))
        shown = await retry_forever(lambda: self._precedents_for(claim))
        call = first_call(
            self._agent, claim, seat, earlier, self._window, has_tools=has_tools, precedents=shown
        )
        if attachments := await retry_forever(lambda: attachments_of(self._bus, claim)):
            asking = replace(call.messages[-1], attachments=tuple(attachments))
            call = replace(call, messages=(*call.messages[:-1], asking))
        return call

    async def _precedents_for(self, claim: Claim) -> list[Precedent]:
        cited = claim.precedents.cited if claim.precedents else ()
        found = await asyncio.gather(*(self._bus.precedents.get(each.id) for each in cited))
        return list(filter(None, found))

    async def _vote(self, run: Run, pooled: PooledModel) -> Verdict:
        writer, config = run.seat.writer, self._agent.tiny
        if not pooled.tiny:
            prompt_sha256 = fingerprint(replace(framed(run), material=""))
            vote = await (get_review_vote if run.seat.claim.review else get_vote)(run)
        elif run.seat.claim.review or kind_of(run.seat.claim.council).form is not Ballot:
            raise ModelFailure("unavailable", tiny.ONLY_YES_OR_NO)
        elif run.tools or run.brief.web_search:
            raise pooled.tiny.cannot_call_tools()
        elif config:
            prompt_sha256 = hashlib.sha256(config.model_dump_json().encode()).hexdigest()
            ballot = await tiny.vote(
                pooled.tiny,
                config=config,
                role=self._agent.role,
                question=run.request.question,
                context=_for_tiny(run),
                sink=writer,
            )
            vote = vote_from(run, ballot)
        else:
            message = f"{self._agent.name} needs `tiny:` for so small a model."
            raise ModelFailure("unavailable", message)
        vote = vote.model_copy(update={"prompt_sha256": prompt_sha256})
        return Verdict(**writer.speaker, data=vote, notice=pooled.tiny and tiny.NOTICE)


def _with_essentials(chosen: list[Middleware], claim: Claim, lasting: bool) -> list[Middleware]:
    needed = {Checkpoints: claim.mode == "task", Budget: lasting}
    missing = [
        kind()
        for kind, wanted in needed.items()
        if wanted and not any(isinstance(each, kind) for each in chosen)
    ]
    # After the agent's own hooks, which may mend a reply, and before a check that would cost money.
    own = list(takewhile(lambda each: not isinstance(each, Evaluation), chosen))
    return [*missing, *own, *([Missteps()] if lasting else []), *chosen[len(own) :]]


def _for_tiny(run: Run) -> str | None:
    """It takes no instructions, so in a debate it is simply shown the others' reasons."""
    attachments = run.brief.messages[-1].attachments
    if any(each.media_type != TEXT for each in attachments):
        raise ModelFailure("unsupported_attachment", "The tiny local model reads only text files.")
    texts = (decode(each.data) for each in attachments)
    claim, own = run.seat.claim, run.seat.writer.speaker["seat"]
    votes = claim.proposed.agent_verdicts if claim.proposed else []
    heard = (vote.reasoning for vote in votes if vote.agent_name != own and not vote.error)
    return "\n\n".join(filter(None, [*texts, run.request.context_text, *heard])) or None

"""An agent's answer to a request: a vote, a reply, or the reason why there is none."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from magi_persona import deliberation, tiny
from magi_persona.agent import Agent
from magi_persona.ballot import Ballot
from magi_persona.briefing import brief, config_for
from magi_persona.calling import Line, Patience
from magi_persona.history import Turn, Window
from magi_persona.stable import Stable, Stall
from magi_persona.transcript import Transcript
from magi_shared.bus.admission import NO_MODEL
from magi_shared.contract.events import Answer, Response, Verdict
from magi_shared.contract.request import Request
from magi_shared.contract.result import Vote
from magi_shared.models.local import LocalModel
from magi_shared.models.vocabulary import ModelFailure
from magi_shared.settings import Settings


class Answering:
    def __init__(self, agent: Agent, stable: Stable, settings: Settings) -> None:
        self.window = Window(settings.history_messages, settings.history_chars)
        self._agent, self._stable, self._settings = agent, stable, settings

    def stall_for(self, request: Request) -> Stall:
        """The gateway has checked this too, but against a card that may have been out of date."""
        wanted = config_for(self._agent, request).model_id
        if wanted and wanted not in self._agent.allowed_models(self._settings):
            raise ModelFailure("unavailable", f"{wanted} is not allowed. Add it to MAGI_MODELS.")
        if not wanted and request.context and self._agent.falls_back(self._settings):
            raise ModelFailure("unavailable", NO_MODEL)
        return self._stable.stall(self._agent, wanted)

    async def answer(
        self,
        request: Request,
        earlier: Sequence[Turn],
        stall: Stall,
        deadline: datetime,
        voice: Transcript,
    ) -> Answer:
        await stall.prepare()
        settings = self._settings
        # A local model may be silent for long, reading a prompt or busy with another seat.
        silence_s = None if stall.local else settings.silence_s
        patience = Patience(settings.model_tries, settings.backoff_s, silence_s, deadline)
        line = Line(stall.model, stall.name, patience, voice)
        call = brief(self._agent, request, earlier, self.window)
        small = stall.model if isinstance(stall.model, LocalModel) and stall.model.tiny else None
        if request.mode == "judge":
            if small:
                ballot = await self._tiny_vote(small, request, voice)
            else:
                ballot = await deliberation.vote(line, call)
            vote = Vote(
                agent_name=voice.speaker["seat"],
                verdict=ballot.verdict,
                reasoning=ballot.rationale,
                confidence=ballot.confidence,
                model=stall.name,
            )
            return Verdict(**voice.speaker, data=vote, notice=small and tiny.NOTICE)
        if small:
            await asyncio.to_thread(tiny.require_english, request.question)
        text = await deliberation.reply(line, call)
        return Response(
            **voice.speaker,
            type="followup" if request.mode == "followup" else "response",
            content=text,
            notice=small and tiny.NOTICE,
        )

    async def _tiny_vote(self, model: LocalModel, request: Request, voice: Transcript) -> Ballot:
        if not (lens := self._agent.tiny):
            raise ModelFailure(
                "unavailable", f"{self._agent.name} needs `tiny:` for so small a model."
            )
        return await tiny.vote(
            model, lens=lens, question=request.question, context=request.context, voice=voice
        )

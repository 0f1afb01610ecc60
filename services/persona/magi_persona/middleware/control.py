"""Lets an agent pause and resume others, for an admin who has confirmed it."""

from collections.abc import Sequence
from dataclasses import replace

from magi_persona.middleware.figures import agent_status
from magi_persona.runtime import approval_gate
from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.bus.bucket import Bucket
from magi_shared.bus.faults import retry_forever
from magi_shared.bus.streams import KEYS, SESSIONS
from magi_shared.contract.inbox import CONTROL
from magi_shared.contract.keys import Key
from magi_shared.contract.request import AgentName
from magi_shared.contract.sessions import Session
from magi_shared.models.vocabulary import Call

_FOR_ADMINS = "Only a request made with an admin key may control the agents."


class Control(Middleware):
    def tools(self) -> Sequence[Tool]:
        switches = (Tool.of(function, resumable=True) for function in (pause_agent, resume_agent))
        return [Tool.of(agent_status, name="system_status"), *switches]

    async def before_model(self, run: Run, call: Call) -> Call:
        if not await _is_for_admin(run):
            raise Stop("refusal", _FOR_ADMINS)
        return call


async def pause_agent(use: Use, agent: AgentName) -> str:
    """Stop an agent after its current step. Its work waits until it is resumed or expires."""
    if agent == use.run.agent:
        raise ToolError("You cannot pause yourself: nobody would be left to resume you")
    return await _switch(use, agent, paused=True)


async def resume_agent(use: Use, agent: AgentName) -> str:
    """Let a paused agent work again."""
    return await _switch(use, agent, paused=False)


async def _switch(use: Use, agent: str, *, paused: bool) -> str:
    seat, tool = use.run.seat, use.run.tools[use.call.name]
    # An input is routed as `control` only once it is confirmed. Any other way in has to ask now.
    if not (seat.claim.route and seat.claim.route.intent == CONTROL):
        await approval_gate.require_approval(use, replace(tool, policy="human"))
    # Again, since the key may have been revoked during the wait.
    if not await _is_for_admin(use.run):
        raise ToolError(_FOR_ADMINS)
    await retry_forever(lambda: seat.bus.pauses.switch(agent, paused, seat.claim.owner))
    return f"{agent} is {'paused' if paused else 'at work again'}."


async def _is_for_admin(run: Run) -> bool:
    claim = run.seat.claim
    if not (key_id := claim.key_id):
        # The operator, or anyone where there are no keys. What came over NATS has another owner.
        return claim.owner == "local"
    js = run.seat.bus.js
    if key := await retry_forever(lambda: Bucket(js, KEYS, Key).get(key_id)):
        return key.in_force and "admin" in key.scopes
    # A person who signed in has no key, and `key_id` is their owner.
    sessions = await retry_forever(lambda: Bucket(js, SESSIONS, Session).all(f"{key_id}.*"))
    return any(session.in_force and "admin" in session.scopes for session in sessions)

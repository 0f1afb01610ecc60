"""Lets an agent turn to its owner, to other agents and to the council."""

from collections.abc import Sequence
from functools import cache

from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.request import AgentName, Filled, Request, to_request
from magi_shared.contract.result import Result


class Colleagues(Middleware):
    def tools(self) -> Sequence[Tool]:
        return _tools()


@cache
def _tools() -> list[Tool]:
    tools = (ask_person, list_agents, ask_agent, hand_on, consult_council)
    return [Tool.of(function, resumable=True) for function in tools]


async def ask_person(use: Use, question: Filled) -> str:
    """Put a question in the owner's inbox and wait for the answer, which may take a day.
    Ask only what you cannot go on without."""
    return await use.ask_person(question)


async def list_agents(use: Use) -> object:
    """The agents that take work, and what each takes."""
    cards = await retry_forever(use.run.seat.bus.agents.cards)
    return [
        {"agent": card.name, "role": card.role, "takes": list(card.intents.values())}
        for card in cards
        if card.intents and card.name != use.run.agent
    ]


async def ask_agent(use: Use, agent: AgentName, question: Filled) -> str:
    """Ask another agent and wait for its reply. It sees nothing but your question."""
    return _completed(await use.consult(_task(use, agent, question))).response or ""


async def hand_on(use: Use, agent: AgentName, task: Filled) -> str:
    """Give work to another agent, without waiting. It sees nothing but what you write here."""
    return f"{agent} has it, as case {await use.hand_on(_task(use, agent, task))}."


async def consult_council(use: Use, question: Filled, context: str | None = None) -> object:
    """Have the council approve or reject a proposal, and wait for its ruling."""
    request = to_request({"question": question, "context": (context or "").strip() or None})
    result = _completed(await use.consult(request))
    assert result.final
    ruling = result.final.model_dump(include={"verdict", "summary"})
    return ruling | result.model_dump(include={"case_id", "notice"}, exclude_none=True)


def _task(use: Use, agent: str, question: str) -> Request:
    limits = use.run.request.model_dump(include={"budget_usd", "max_steps"})
    return to_request({"question": question, "mode": "task", "agent": agent} | limits)


def _completed(result: Result) -> Result:
    if result.status != "completed":
        cause = result.error.message if result.error else f"It was {result.status}"
        raise ToolError(f"Case {result.case_id} gave no answer. {cause}")
    return result

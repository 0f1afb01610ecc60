"""Strands. An agent keeps its history, so each case has new ones on one model."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from strands import Agent
from strands.models.anthropic import AnthropicModel

from benchmarks.contest.job import MAX_TOKENS, MODEL, PERSONAS, QUESTION, Decide, Show, majority


@asynccontextmanager
async def council() -> AsyncIterator[Decide]:
    model = AnthropicModel(model_id=MODEL, max_tokens=MAX_TOKENS)

    async def vote(system: str, show: Show) -> str:
        agent = Agent(model=model, system_prompt=system, callback_handler=None)
        async for event in agent.stream_async(QUESTION):
            if "data" in event:
                show(event["data"])
        return str(event["result"])

    async def decide(show: Show) -> bool:
        return majority(await asyncio.gather(*(vote(each, show) for each in PERSONAS.values())))

    yield decide

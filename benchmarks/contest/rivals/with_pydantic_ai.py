"""pydantic-ai, with three agents made once, and its default of text in 100 ms batches."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel

from benchmarks.contest.job import MAX_TOKENS, MODEL, PERSONAS, QUESTION, Decide, Show, majority


@asynccontextmanager
async def council() -> AsyncIterator[Decide]:
    model = AnthropicModel(MODEL, settings={"max_tokens": MAX_TOKENS})
    agents = {name: Agent(model, instructions=system) for name, system in PERSONAS.items()}

    async def vote(name: str, show: Show) -> str:
        pieces = []
        async with agents[name].run_stream(QUESTION) as run:
            async for text in run.stream_text(delta=True):
                show(text)
                pieces.append(text)
        return "".join(pieces)

    async def decide(show: Show) -> bool:
        return majority(await asyncio.gather(*(vote(name, show) for name in PERSONAS)))

    yield decide

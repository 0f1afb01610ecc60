"""The anthropic SDK on aiohttp, with its plain event stream and `asyncio.gather`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anthropic import AsyncAnthropic, DefaultAioHttpClient

from benchmarks.contest.job import MAX_TOKENS, MODEL, PERSONAS, QUESTION, Decide, Show, majority


@asynccontextmanager
async def council() -> AsyncIterator[Decide]:
    async def vote(system: str, show: Show) -> str:
        pieces = []
        async for event in await client.messages.create(
            model=MODEL,
            max_tokens=MAX_TOKENS,
            system=system,
            messages=[{"role": "user", "content": QUESTION}],
            stream=True,
        ):
            if event.type == "content_block_delta" and event.delta.type == "text_delta":
                show(event.delta.text)
                pieces.append(event.delta.text)
        return "".join(pieces)

    async def decide(show: Show) -> bool:
        return majority(await asyncio.gather(*(vote(each, show) for each in PERSONAS.values())))

    async with AsyncAnthropic(http_client=DefaultAioHttpClient()) as client:
        yield decide

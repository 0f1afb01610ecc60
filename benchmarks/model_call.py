"""CPU per streamed model call: MAGI's clients beside the providers' SDKs, in one run.

    uv run python -m benchmarks.model_call

The scripted model server runs as a process of its own, and its CPU is left out.
"""

import argparse
import asyncio
import statistics
import sys
import time
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace
from functools import partial
from typing import Any

import aiohttp
import anthropic

from magi_shared.domain.ballots.yes_no import Ballot
from magi_shared.models.vocabulary import Model
from testbed.scripted_model import API_KEY
from testbed.scripted_model.trial import BEDROCK, CLAUDE, OPENAI, QUESTION, model_at

Contender = Callable[[], Awaitable[None]]

CALL = replace(QUESTION, schema=Ballot.model_json_schema())
FORMAT = {"type": "json_schema", "schema": anthropic.transform_schema(Ballot)}
BODY: dict[str, Any] = {
    "model": CLAUDE.partition(":")[2],
    "max_tokens": 4096,
    "messages": [{"role": "user", "content": "Ship it?"}],
    "output_config": {"format": FORMAT},
    "stream": True,
}
SDK = "anthropic SDK on aiohttp"


async def by_magi(model: Model) -> None:
    async for _ in model.stream(CALL):
        pass


async def by_sdk(client: anthropic.AsyncAnthropic) -> None:
    async for _ in await client.messages.create(**BODY):
        pass


async def unparsed(session: aiohttp.ClientSession) -> None:
    async with session.post("/v1/messages", json=BODY, raise_for_status=True) as response:
        async for _ in response.content.iter_any():
            pass


async def contenders(url: str, stack: AsyncExitStack) -> dict[str, Contender]:
    enter = stack.enter_async_context
    http = anthropic.DefaultAioHttpClient()
    sdk = await enter(anthropic.AsyncAnthropic(base_url=url, api_key=API_KEY, http_client=http))
    session = await enter(aiohttp.ClientSession(url, headers={"x-api-key": API_KEY}))
    found: dict[str, Contender] = {
        SDK: partial(by_sdk, sdk),
        "aiohttp, bytes thrown away": partial(unparsed, session),
    }
    for name in (CLAUDE, OPENAI, BEDROCK):
        model = await enter(aclosing(model_at(url, name)))
        found[f"MAGI {name.partition(':')[0]}:"] = partial(by_magi, model)
    return found


async def cpu_ms(contender: Contender, at_once: int) -> float:
    start = time.process_time()
    await asyncio.gather(*(contender() for _ in range(at_once)))
    return (time.process_time() - start) * 1000 / at_once


async def main(at_once: int, repeats: int) -> None:
    command = ("-m", "testbed.scripted_model", "--seconds", "0.9", "--deltas", "60")
    server = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=PIPE)
    assert server.stdout
    try:
        async with AsyncExitStack() as stack:
            field = await contenders((await server.stdout.readline()).decode().strip(), stack)
            spent: dict[str, list[float]] = {name: [] for name in field}
            for _ in range(repeats + 1):
                for name, contender in field.items():
                    spent[name].append(await cpu_ms(contender, at_once))
    finally:
        server.terminate()
        await server.communicate()
    print(f"ms of CPU per call of 60 deltas in 0.9 s, {at_once} at once: median (range), ratio")
    for name, (_warm_up, *each) in spent.items():
        middle = statistics.median(each)
        ratio = middle / statistics.median(spent[SDK][1:])
        print(f"{name:28}{middle:6.2f} ({min(each):.2f} to {max(each):.2f})  {ratio:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at-once", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    asyncio.run(main(options.at_once, options.repeats))

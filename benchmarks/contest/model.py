"""The scripted model, answering every contender with the same ballot. It prints its URL."""

import asyncio

import uvloop

from benchmarks.contest.job import ANALYSIS, DELTAS, SECONDS
from testbed.scripted_model import ScriptedModel, vote


async def serve() -> None:
    ballot = vote(analysis=ANALYSIS, seconds=SECONDS, deltas=DELTAS)
    async with ScriptedModel(lambda _: ballot, keep_calls=False) as model:
        print(model.url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve())

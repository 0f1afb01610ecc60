"""Run the scripted model as its own process. It prints its URL.

`GET /calls` gives the count of calls, and `GET /objections` the faults found in requests.
Every persona approves, unless the question holds a marker such as `[MELCHIOR:reject]`.
"""

import argparse
import asyncio
from contextlib import suppress
from dataclasses import replace

from testbed.scripted_model import Reply, ScriptedModel, Seen, default


async def serve(seconds: float, deltas: int) -> None:
    def script(seen: Seen) -> Reply:
        return replace(default(seen), seconds=seconds, deltas=deltas)

    async with ScriptedModel(script, keep_calls=False) as model:
        print(model.url, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.0, help="how long each call takes")
    parser.add_argument("--deltas", type=int, default=8, help="how many pieces each answer has")
    options = parser.parse_args()
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(options.seconds, options.deltas))

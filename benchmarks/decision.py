"""What MAGI adds to a decision, against one bare call to a scripted model that takes a second.

python -m benchmarks.decision
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from testbed.processes import magi_up, scripted_model
from testbed.scripted_model import API_KEY
from testbed.sockets import Socket, socket_to

ROUNDS = 15
MOST_RATIO = 1.1
LATEST_FIRST_EVENT = 0.4


async def bare_call(model: httpx2.AsyncClient) -> float:
    messages = [{"role": "user", "content": "Ship it?"}]
    body = {"model": "claude-sonnet-5-6", "max_tokens": 100, "stream": True, "messages": messages}
    start = time.perf_counter()
    (await model.post("/v1/messages", json=body)).raise_for_status()
    return time.perf_counter() - start


async def decision(socket: Socket) -> tuple[float, float, float]:
    """Seconds to the first event, to the first text and to the close."""
    start = time.perf_counter()
    await socket.send("ask", question="Ship it?")
    marks = []
    for kind in ("case_opened", "thinking", "case_closed"):
        last = (await socket.until(kind))[-1]
        marks.append(time.perf_counter() - start)
    if last["data"]["final"]["vote_count"]["approve"] != 3:
        raise RuntimeError(f"The case went wrong: {last}")
    return marks[0], marks[1], marks[2]


async def measure(model_url: str, magi_url: str) -> bool:
    async with (
        httpx2.AsyncClient(
            base_url=model_url, headers={"X-Api-Key": API_KEY}, trust_env=False
        ) as model,
        socket_to(magi_url) as socket,
    ):
        rounds = [(await bare_call(model), *await decision(socket)) for _ in range(ROUNDS)]
        calls = ((await model.get("/calls")).json() - ROUNDS) / ROUNDS
    call = statistics.median(times[0] for times in rounds)
    event, text, whole = ([times[i] / call for times in rounds] for i in (1, 2, 3))
    print(f"model calls a decision  {calls:g}")
    print(f"one call                {call:.3f} s; below, as multiples of it")
    for name, ratios in (("first event", event), ("first text", text), ("whole decision", whole)):
        print(f"{name:<24}median {statistics.median(ratios):.3f}, worst {max(ratios):.3f}")
    return calls == 3 and max(whole) <= MOST_RATIO and max(event) <= LATEST_FIRST_EVENT


def main() -> int:
    with scripted_model("--seconds=1", "--deltas=60") as model, TemporaryDirectory() as data:
        env = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": API_KEY}
        with magi_up(Path(data), env=env) as magi:
            return 0 if asyncio.run(measure(model, magi.url)) else 1


if __name__ == "__main__":
    sys.exit(main())

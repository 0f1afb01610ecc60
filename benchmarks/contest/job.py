"""The job that every contender does, and the load that asks for it. Standard library only."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

MODEL = "claude-sonnet-5-6"
MAX_TOKENS = 1024
SECONDS, DELTAS = 0.9, 60
QUESTION = "Should we deploy on Friday evening with no rollback plan?"
ANALYSIS = "I weighed what could go wrong against what there is to gain, and who would pay. " * 8
PERSONAS = {
    name: f"You are {name}, one of three reviewers. Judge the question, and vote in JSON. " * 12
    for name in ("MELCHIOR", "BALTHASAR", "CASPER")
}

Show = Callable[[str], None]
Decide = Callable[[Show], Awaitable[bool]]
"""Passes every piece of text to its argument as it comes, and gives the majority."""


class Timing(NamedTuple):
    first_text_s: float
    whole_s: float


def majority(ballots: Iterable[str]) -> bool:
    return sum(json.loads(ballot)["verdict"] == "approve" for ballot in ballots) >= 2


async def load(decide: Decide, at_once: int, each: int) -> list[Timing]:
    """`at_once` users, each asking `each` times. They arrive over the length of one call."""

    async def user(number: int) -> list[Timing]:
        await asyncio.sleep(SECONDS * number / at_once)
        return [await _timed(decide) for _ in range(each)]

    return [timing for own in await asyncio.gather(*map(user, range(at_once))) for timing in own]


async def _timed(decide: Decide) -> Timing:
    start, first, shown = time.perf_counter(), 0.0, 0

    def show(text: str) -> None:
        nonlocal first, shown
        first, shown = first or time.perf_counter(), shown + len(text)

    if not await decide(show) or shown < len(PERSONAS) * len(ANALYSIS):
        raise RuntimeError(f"The decision went wrong, with {shown} characters shown")
    return Timing(first - start, time.perf_counter() - start)

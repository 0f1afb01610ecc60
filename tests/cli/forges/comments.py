"""Comments as the tests see them, on any forge."""

from dataclasses import dataclass


@dataclass
class Said:
    id: int
    author: str
    body: str
    line: int | None = None
    thread: int | None = None
    resolved: bool = False


async def summary(forge):
    (one,) = [c for c in await forge.comments() if c.author == forge.account and not c.line]
    return one.body


async def on_lines(forge):
    return [c for c in await forge.comments() if c.author == forge.account and c.line]

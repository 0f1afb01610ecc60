"""Putting the packaged recordings into an empty log, each marked as a replay."""

from pathlib import Path

from pydantic_core import from_json, to_json

from magi_shared.bus import portable
from magi_shared.bus.connection import Bus

RECORDINGS = Path(__file__).parent / "recordings"
NOTICE = "This is a replay of a recording, and no ruling on any question of yours."


async def seed(bus: Bus) -> None:
    for path in sorted(RECORDINGS.glob("*.jsonl")):
        await portable.unpack(bus, _marked(path.read_bytes()))


def _marked(packed: bytes) -> bytes:
    head, *events, closed = map(from_json, packed.splitlines())
    for result in (head["outcome"]["result"], closed["data"]):
        result["notice"] = f"{NOTICE} {result['notice'] or ''}".strip()
    return b"\n".join(map(to_json, [head, *events, closed]))

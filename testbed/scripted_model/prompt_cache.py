"""Anthropic's prompt cache as it is documented, but that nothing in it expires."""

import hashlib
import json
from collections.abc import Iterator

from testbed.scripted_model.history_rules import blocks_of, unmarked
from testbed.scripted_model.script import Json
from testbed.scripted_model.wire import text_of

SHORTEST = 1024
LOOKBACK = 20


class PromptCache:
    def __init__(self) -> None:
        self._kept: set[bytes] = set()

    def use(self, model: str, body: Json) -> tuple[int, int]:
        """How many tokens are read from the cache, and how many are written to it."""
        places = list(_places(model, body))
        read = reach = 0
        for index, (_, size, marked) in enumerate(places):
            if marked and size >= SHORTEST:
                nearby = places[max(index + 1 - LOOKBACK, 0) : index + 1]
                read, reach = max([read, *(n for key, n, _ in nearby if key in self._kept)]), size
        self._kept |= {key for key, size, marked in places if marked and size >= SHORTEST}
        return read, reach - read


def words(block: Json) -> str:
    """What counts as a block's tokens."""
    if block["type"] == "tool_result":
        return text_of(block.get("content"))
    return json.dumps(block["input"]) if "input" in block else block.get("text", "")


def _places(model: str, body: Json) -> Iterator[tuple[bytes, int, bool]]:
    """For each block: a hash of the prompt to there, its tokens, and whether it is a breakpoint."""
    settings = [model, *map(body.get, ("tools", "thinking", "output_config"))]
    so_far, size = hashlib.sha256(json.dumps(settings).encode()), 0
    for message in [{"role": "system", "content": body.get("system")}, *body["messages"]]:
        for block in blocks_of(message):
            so_far.update(json.dumps([message["role"], unmarked([block])]).encode())
            size += len(words(block))
            yield so_far.digest(), size // 4, "cache_control" in block

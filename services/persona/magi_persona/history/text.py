"""A history's size, and its text for a model that is to read it rather than continue it. Pure."""

import json
from collections.abc import Iterator, Sequence

from magi_persona.history.past_turns import shortened
from magi_shared.models.vocabulary import Message

BYTES_PER_TOKEN = 3
"""On the safe side for prose, code and Japanese alike."""


def tokens_in(messages: Sequence[Message]) -> int:
    size = sum(len(text.encode()) for message in messages for _, text in _parts(message))
    return size // BYTES_PER_TOKEN


def as_text(messages: Sequence[Message], chars: int) -> str:
    """The latest that fit in `chars`, with no part taking more than a tenth of that."""
    told: list[str] = []
    room = chars
    for message in reversed(messages):
        for who, text in reversed(list(_parts(message))):
            line = f"{who}: {shortened(text, chars // 10)}"
            if (room := room - len(line)) < 0:
                return "\n\n".join(["[What came before is left out]", *reversed(told)])
            told.append(line)
    return "\n\n".join(reversed(told))


def _parts(message: Message) -> Iterator[tuple[str, str]]:
    for result in message.results:
        yield "Tool error" if result.is_error else "Tool result", result.content
    if message.content:
        yield "Agent" if message.role == "assistant" else "User", message.content
    for call in message.calls:
        yield f"Agent calls {call.name}", json.dumps(call.input, ensure_ascii=False)

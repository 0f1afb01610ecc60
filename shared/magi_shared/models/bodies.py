"""Every call sends the whole history again, so each message is translated and encoded only once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from pydantic_core import to_json

from magi_shared.models.vocabulary import Json, Message


class _Kept(dict[str, Any]):
    @cached_property
    def encoded(self) -> bytes:
        return to_json(self)


def translated(message: Message, translate: Callable[[Message], Iterable[Json]]) -> list[Json]:
    """Later calls get the same objects, so change only a copy."""
    kept = message.translations
    if translate not in kept:
        kept[translate] = [_Kept(each) for each in translate(message)]
    return kept[translate]


def encode(body: Json) -> bytes:
    rest = {name: value for name, value in body.items() if name != "messages"}
    if not (rest and body.get("messages")):
        return to_json(body)
    messages = (m.encoded if isinstance(m, _Kept) else to_json(m) for m in body["messages"])
    return b"".join((to_json(rest)[:-1], b',"messages":[', b",".join(messages), b"]}"))

"""Server-sent events whose data is JSON. Pure."""

import json
import re

from pydantic_core import from_json

from magi_shared.models.vocabulary import Json

DONE: Json = {"type": "done"}
"""Stands for `[DONE]`."""

_HALVES = re.compile("[\ud800-\udfff]")


class Events:
    def __init__(self) -> None:
        self._unended: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, received: bytes) -> list[Json]:
        """The events that these bytes complete. Bad JSON is a `ValueError`."""
        self._unended.append(received)
        if b"\n" not in received:
            return []
        *lines, rest = b"".join(self._unended).split(b"\n")
        self._unended, events = [rest], []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:])
            elif line in (b"", b"\r"):
                data, self._data = b"\n".join(self._data).strip(), []
                if data:
                    events.append(DONE if data == b"[DONE]" else _parsed(data))
        return events


def _parsed(data: bytes) -> Json:
    """Only the slower parser takes half a character, which a server may cut between two events."""
    try:
        event: Json = from_json(data)
    except ValueError as error:
        if "recursion" in str(error):
            raise
        event = json.loads(data.decode(errors="surrogateescape"))
    return event


def rejoined(text: str) -> str:
    """Text from several events, with the characters that were cut between them whole again."""
    if not _HALVES.search(text):
        return text
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    # What is left of this range stands for single bytes of UTF-8.
    bytes_only = re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", paired)
    return bytes_only.encode(errors="surrogateescape").decode(errors="replace")


def ends_in_half(text: str) -> bool:
    return "\ud800" <= text[-1:] <= "\udfff"

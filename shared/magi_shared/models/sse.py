"""Server-sent events whose data is JSON. Pure."""

from pydantic_core import from_json

from magi_shared.models.vocabulary import Json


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
                if data and data != b"[DONE]":
                    events.append(from_json(data))
        return events

"""The text and reasoning parts of several seats that speak at once. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from magi_gateway.chat.chunks import Chunk, speaker_of
from magi_shared.contract.events import SeatEvent

Kind = Literal["text", "reasoning"]


@dataclass
class _Part:
    id: str
    speaker: dict[str, object]
    said: list[str] = field(default_factory=list)


class TextParts:
    def __init__(self) -> None:
        self._open: dict[tuple[str, Kind], _Part] = {}
        self._last_text: dict[str, _Part] = {}
        self._parts = 0

    @property
    def quiet(self) -> bool:
        return not self._open

    def say(self, event: SeatEvent, kind: Kind, words: str) -> Iterator[Chunk]:
        if kind == "text":
            yield from self._end(event.seat, "reasoning")
        if not (part := self._open.get((event.seat, kind))):
            self._parts += 1
            part = self._open[event.seat, kind] = _Part(f"{kind}-{self._parts}", speaker_of(event))
            about = {"magi": part.speaker}
            yield {"type": f"{kind}-start", "id": part.id, "providerMetadata": about}
        if kind == "text":
            part.said.append(words)
            self._last_text[event.seat] = part
        yield {"type": f"{kind}-delta", "id": part.id, "delta": words}

    def conclude(self, event: SeatEvent, answer: str) -> Iterator[Chunk]:
        """An answer has mostly been streamed, unless a hook changed it or a worker died on it."""
        last = self._last_text.get(event.seat)
        if not (last and answer.strip() in "".join(last.said)):
            yield from self.void(event.seat)
            yield from self.say(event, "text", answer)

    def void(self, seat: str) -> Iterator[Chunk]:
        """The protocol cannot take words back, so they are marked."""
        self._last_text.pop(seat, None)
        yield from self._end(seat, "reasoning", void=True)
        yield from self._end(seat, "text", void=True)

    def pause(self, seat: str | None = None) -> Iterator[Chunk]:
        """End one seat's parts, or everyone's."""
        for speaking, kind in list(self._open):
            if seat in (None, speaking):
                yield from self._end(speaking, kind)

    def _end(self, seat: str, kind: Kind, *, void: bool = False) -> Iterator[Chunk]:
        if part := self._open.pop((seat, kind), None):
            marked = {"providerMetadata": {"magi": part.speaker | {"void": True}}} if void else {}
            yield {"type": f"{kind}-end", "id": part.id} | marked

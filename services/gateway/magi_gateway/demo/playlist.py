"""What is replayed, and how fast."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from magi_shared.contract.events import CaseClosed, Delta, Event, Reply, Resumed, Ruled
from magi_shared.contract.recording import Recording, read_recording

RECORDINGS = Path(__file__).parent / "recordings"

_LONGEST_WAIT_S = 2
"""Of a wait for a person, which may have lasted a day."""
_LONGEST_GAP_S = 60
_NO_STEP = ("case_opened", "handoff", "agent_start", "agent_complete", "cost", "resumed")


@dataclass(frozen=True)
class Speed:
    speed: float = 1
    step: Callable[[], Awaitable[object]] | None = None
    """If given, it returns when the next step may be played, and time plays no part."""


class Playhead:
    """One viewer's way through a recording."""

    def __init__(self, pace: Speed) -> None:
        self._pace = pace
        self._last: Event | None = None
        self._due = time.monotonic()

    async def reach(self, event: Event) -> None:
        """Return when the event is due."""
        last, self._last = self._last, event
        if not self._pace.step:
            self._due += _gap_s(last, event) / self._pace.speed if last else 0
            await asyncio.sleep(self._due - time.monotonic())
        elif _is_a_step(last, event):
            await self._pace.step()


def _gap_s(last: Event, event: Event) -> float:
    """Signed, since the clocks of two workers may differ."""
    gap = (event.ts - last.ts).total_seconds()
    waited = isinstance(event, Reply | Resumed) or last.type in ("waiting", "consulting")
    return max(min(gap, _LONGEST_WAIT_S if waited else _LONGEST_GAP_S), -_LONGEST_GAP_S)


def _is_a_step(last: Event | None, event: Event) -> bool:
    """A run of text is one step, and what shows nothing is none."""
    more_text = isinstance(last, Delta) and isinstance(event, Delta)
    already_shown = isinstance(last, Ruled) and isinstance(event, CaseClosed)
    return not (more_text or already_shown or event.type in _NO_STEP)


@dataclass(frozen=True)
class Playlist:
    recordings: Sequence[Recording]
    pace: Speed = Speed()

    @classmethod
    def of_the_demo(cls) -> "Playlist":
        paths = sorted(RECORDINGS.glob("*.jsonl"))
        return cls([read_recording(path.read_text("utf-8"), path.name) for path in paths])

"""A provider's rate limit, kept in either of the two ways that providers use."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Literal


@dataclass
class RateLimit:
    per_minute: float
    kind: Literal["bucket", "window"] = "bucket"
    """A bucket fills evenly. A window counts what was taken in the last `burst_s`."""
    measure: Literal["requests", "tokens"] = "requests"
    burst_s: float = 60
    """This many seconds' worth may come at once."""
    tells: Literal["limits", "retry-after", "nothing"] = "limits"
    taken: list[tuple[float, float]] = field(default_factory=list)
    """When, and how much."""
    refused: int = 0
    _in_window: deque[tuple[float, float]] = field(default_factory=deque)
    _used: float = 0
    _at: float = 0

    def admit(self, tokens: int, now: float) -> tuple[bool, dict[str, str]]:
        """Whether a call is taken, and the headers of the response."""
        cost, room = tokens if self.measure == "tokens" else 1, self.per_minute * self.burst_s / 60
        self._recover(now)
        lacking, headers = self._used + cost - room, {}
        if lacking <= 0:
            self._used += cost
            self._in_window.append((now, cost))
            self.taken.append((now, cost))
        else:
            self.refused += 1
            if self.tells != "nothing":
                headers["retry-after"] = str(math.ceil(self._wait_s(lacking, now)))
        if self.tells == "limits":
            headers[f"anthropic-ratelimit-{self.measure}-limit"] = f"{self.per_minute:.0f}"
            headers[f"anthropic-ratelimit-{self.measure}-remaining"] = str(int(room - self._used))
        return lacking <= 0, headers

    def share_used(self) -> float:
        """Of what the steady rate allows from the first call to the last."""
        seconds = self.taken[-1][0] - self.taken[0][0]
        return sum(cost for _, cost in self.taken) / (self.per_minute * seconds / 60)

    def _recover(self, now: float) -> None:
        while self._in_window and self._in_window[0][0] <= now - self.burst_s:
            _, cost = self._in_window.popleft()
            self._used -= cost * (self.kind == "window")
        if self.kind == "bucket":
            self._used = max(self._used - (now - self._at) * self.per_minute / 60, 0)
        self._at = now

    def _wait_s(self, lacking: float, now: float) -> float:
        if self.kind == "window":
            for at, cost in self._in_window:
                if (lacking := lacking - cost) <= 0:
                    return at + self.burst_s - now
        return lacking * 60 / self.per_minute

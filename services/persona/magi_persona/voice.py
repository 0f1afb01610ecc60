"""Where an agent's words go while it works."""

from typing import Protocol

from magi_shared.contract.result import Usage


class Voice(Protocol):
    def say(self, text: str) -> None:
        """Add to the visible analysis."""

    def think(self, text: str) -> None:
        """Add to the model's extended thinking."""

    def spend(self, usage: Usage) -> None: ...

    def start_over(self) -> None:
        """Whatever is said next replaces what was said so far."""

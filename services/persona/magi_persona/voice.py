"""Where an agent's words go while it works."""

from dataclasses import dataclass
from typing import Protocol

from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import Searched


class Voice(Protocol):
    def say(self, text: str) -> None:
        """Add to the visible analysis."""

    def think(self, text: str) -> None:
        """Add to the model's extended thinking."""

    def searched(self, search: Searched) -> None:
        """Show a tool that the provider ran."""

    def spend(self, usage: Usage) -> None: ...

    def start_over(self) -> None:
        """Whatever is said next replaces what was said so far."""


@dataclass(frozen=True)
class Aside:
    """For words that the user is not shown. They are paid for all the same."""

    voice: Voice

    def say(self, text: str) -> None: ...

    def think(self, text: str) -> None: ...

    def start_over(self) -> None: ...

    def searched(self, search: Searched) -> None:
        self.voice.searched(search)

    def spend(self, usage: Usage) -> None:
        self.voice.spend(usage)

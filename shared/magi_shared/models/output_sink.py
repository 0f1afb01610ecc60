"""Where an agent's words go while it works."""

from typing import Protocol

from magi_shared.contract.result import Usage
from magi_shared.models.vocabulary import PromptRead, Searched


class OutputSink(Protocol):
    def say(self, text: str) -> None:
        """Add to the visible analysis."""

    def think(self, text: str) -> None:
        """Add to the model's extended thinking."""

    def searched(self, search: Searched) -> None:
        """Show a tool that the provider ran."""

    def reading(self, progress: PromptRead) -> None:
        """Show that a local model is still at the prompt."""

    def spend(self, usage: Usage) -> None: ...

    def start_over(self) -> None:
        """Whatever is said next replaces what was said so far."""


class SilentSink:
    """For words that nobody is shown. It keeps count of what they cost."""

    def __init__(self) -> None:
        self.usage = Usage()

    def say(self, text: str) -> None: ...

    def think(self, text: str) -> None: ...

    def searched(self, search: Searched) -> None: ...

    def reading(self, progress: PromptRead) -> None: ...

    def start_over(self) -> None: ...

    def spend(self, usage: Usage) -> None:
        self.usage += usage


class HiddenSink(SilentSink):
    """For words of a seat that the user is not shown. They are paid for all the same."""

    def __init__(self, sink: OutputSink) -> None:
        self._sink = sink

    def searched(self, search: Searched) -> None:
        self._sink.searched(search)

    def spend(self, usage: Usage) -> None:
        self._sink.spend(usage)

"""The ways in which work stops short of an answer."""

from collections.abc import Sequence

from magi_shared.models.vocabulary import ModelFailure


class Stop(ModelFailure):
    """Ends the work as a failure, with a code and a message. What was done so far is kept."""


class ToolError(Exception):
    """A tool's failure, in words that go back to the model."""


class Interruption(BaseException):
    """The work goes on elsewhere or later. No `except Exception` in a tool may swallow this."""


class Fenced(Interruption):
    """Somebody else has written to this seat."""


class HandBack(Interruption):
    """The service is stopping, and the last step is saved."""


class Suspended(Interruption):
    """Nothing more can be done until one of `ids` is answered."""

    def __init__(self, reason: str, *ids: str) -> None:
        self.reason, self.ids = reason, ids

    @classmethod
    def together(cls, waits: Sequence["Suspended"]) -> "Suspended":
        """A wait for a person outranks a wait for another case."""
        reason = next((wait.reason for wait in waits if wait.reason != "case"), "case")
        return cls(reason, *(id for wait in waits for id in wait.ids))

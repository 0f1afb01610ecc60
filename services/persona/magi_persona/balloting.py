"""Getting a vote out of a model. It is never read out of prose."""

from typing import ClassVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from magi_persona.ballot import Ballot
from magi_persona.prompting import prompt
from magi_persona.runtime.endings import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.contract.errors import explain
from magi_shared.models.vocabulary import Message

_ALL_RATIONALES_BYTES = 400_000
"""A result holds each up to three times, beside the question, and must fit one NATS message."""


class Repair(BaseModel):
    tried: bool = False


class Balloting(Middleware):
    """An answer that is no valid ballot gets one chance of repair."""

    in_subagents: ClassVar[bool] = False

    async def after_model(self, run: Run, message: Message) -> Message:
        if message.calls or run.thread.unfinished:
            return message
        if fault := _fault_in(message.content, seats=len(run.post.claim.seats)):
            if (repair := run.state(Repair)).tried:
                raise Stop(
                    "invalid_output",
                    f"{run.post.line.name} gave no valid vote in two tries ({fault}). "
                    "Use a model that can fill a JSON schema.",
                )
            repair.tried = True
            run.post.transcript.start_over()
            run.tell(prompt("repair").format(fault=fault))
        return message


def _fault_in(answer: str, seats: int) -> str | None:
    try:
        ballot = Ballot.model_validate_json(answer)
    except ValidationError as error:
        return explain(error)
    room = _ALL_RATIONALES_BYTES // (2 * seats + 3)
    return f"'rationale' is over {room} bytes" if len(to_json(ballot.rationale)) > room else None


def analysis_in(answer: str) -> str:
    """The analysis in a ballot that is still being written. Prose is shown as it is."""
    start = answer.lstrip()
    if not start.startswith("{"):
        return start
    try:
        analysis = from_json(start, allow_partial="trailing-strings").get("analysis")
    except ValueError:
        return ""
    return analysis if isinstance(analysis, str) else ""

"""Getting a vote out of a model. It is never read out of prose."""

from dataclasses import replace

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from magi_persona.ballot import Ballot
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.loop import work
from magi_persona.runtime.run import Run
from magi_persona.seat.missteps import send_back_if_no_answer
from magi_shared.models.replies import BadForm, filled, unfenced

_ALL_RATIONALES_BYTES = 400_000
"""A result holds each up to three times, beside the question, and must fit one NATS message."""


class Repair(BaseModel):
    tried: bool = False


async def get_ballot(run: Run) -> Ballot:
    """An answer that is no valid ballot gets one chance of repair."""
    while True:
        answer = await work(run, analysis_in)
        try:
            return _ballot_in(answer, seats=len(run.seat.claim.seats))
        except BadForm as fault:
            if not (run.tools and send_back_if_no_answer(run, answer)):
                _ask_again(run, fault)
        run.brief = replace(run.brief, constrain=True)
        await run.save()


def _ask_again(run: Run, fault: BadForm) -> None:
    if (repair := run.state(Repair)).tried:
        raise Stop(
            "invalid_output",
            f"{run.seat.caller.name} gave no valid vote in two tries ({fault}). "
            "Use a model that can fill a JSON schema.",
        )
    repair.tried = True
    run.seat.writer.start_over()
    run.tell(prompt("repair").format(fault=fault))


def _ballot_in(answer: str, seats: int) -> Ballot:
    ballot = filled(Ballot, answer)
    if len(to_json(ballot.rationale)) > (room := _ALL_RATIONALES_BYTES // (2 * seats + 3)):
        raise BadForm(f"'rationale' is over {room} bytes")
    return ballot


def analysis_in(answer: str) -> str:
    """The analysis in a ballot that is still being written. Prose is shown as it is."""
    start = answer.lstrip()
    if start.startswith("`"):
        start = unfenced(start).rstrip("`") if "{" in start else ""
    if not start.startswith("{"):
        return start
    try:
        analysis = from_json(start, allow_partial="trailing-strings").get("analysis")
    except ValueError:
        return ""
    return analysis if isinstance(analysis, str) else ""

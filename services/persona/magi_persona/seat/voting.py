"""Getting a vote out of a model. It is never read out of prose."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.loop import work
from magi_persona.runtime.run import Run
from magi_persona.seat.missteps import send_back_if_no_answer
from magi_shared.contract.result import Vote
from magi_shared.domain.ballots import kind_of
from magi_shared.domain.ballots.yes_no import Ballot
from magi_shared.domain.case_state import Claim
from magi_shared.models.replies import BadForm, Form, filled, unfenced

Read = TypeVar("Read")

_MESSAGE_BYTES, _ALL_VOTES_BYTES = 1_000_000, 400_000
_BESIDE_A_VOTE_BYTES = 3300
"""Its other fields, and its line of the summary."""
_CUT = "\n\n[The rest is in the case's events.]"


class Repair(BaseModel):
    tried: bool = False


async def get_vote(run: Run) -> Vote:
    return await get_filled(run, kind_of(run.seat.claim.council).form, partial(vote_from, run))


async def get_filled(run: Run, form: type[Form], read: Callable[[Form], Read]) -> Read:
    """An answer that does not fill the form, or that `read` finds bad, gets one repair."""
    while True:
        answer = await work(run, analysis_in)
        try:
            return read(filled(form, answer))
        except BadForm as fault:
            if not (run.tools and send_back_if_no_answer(run, answer)):
                _ask_again(run, form, fault)
        run.brief = replace(run.brief, constrain=True)
        await run.save()


def vote_from(run: Run, ballot: Any) -> Vote:
    """`ballot` is the filled form of the council's kind."""
    claim = run.seat.claim
    try:
        marks = kind_of(claim.council).marks(ballot)
    except ValueError as fault:
        raise BadForm(str(fault)) from None
    room = _room_for_one(claim)
    if (left := room - len(to_json([ballot.rationale, marks]))) < 0:
        raise BadForm(f"'rationale' is over {room} bytes, with any other reasons")
    return Vote(
        **marks,
        agent_name=run.seat.writer.speaker["seat"],
        reasoning=ballot.rationale,
        analysis=_within(left, ballot.analysis.strip()),
        confidence=ballot.confidence,
        model=run.seat.caller.name,
    )


def _room_for_one(claim: Claim) -> int:
    """One NATS message holds the request, the council twice, and each vote up to three times."""
    taken = len(to_json(claim.request)) + 2 * len(to_json(claim.council))
    taken += _BESIDE_A_VOTE_BYTES * len(claim.seats)
    return min(_MESSAGE_BYTES - taken, _ALL_VOTES_BYTES) // (2 * len(claim.seats) + 3)


def _within(room: int, analysis: str) -> str:
    """`room` is in bytes of JSON."""
    kept = analysis
    while kept and (size := len(to_json(kept))) > room:
        kept = kept[: len(kept) * room // size]
    return analysis if kept == analysis else kept + _CUT


def _ask_again(run: Run, form: type[BaseModel], fault: BadForm) -> None:
    if (repair := run.state(Repair)).tried:
        raise Stop(
            "invalid_output",
            f"{run.seat.caller.name} gave no valid vote in two tries ({fault}). "
            "Use a model that can fill a JSON schema.",
        )
    repair.tried = True
    run.seat.writer.start_over()
    fields = ", ".join(f"`{name}`" for name in form.model_fields)
    run.tell(
        prompt("repair" if form is Ballot else "repair_form").format(fault=fault, fields=fields)
    )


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

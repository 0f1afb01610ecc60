"""Getting a vote or a reply out of a model."""

from dataclasses import replace

from pydantic import ValidationError
from pydantic_core import from_json

from magi_persona.ballot import Ballot
from magi_persona.briefing import prompt
from magi_persona.calling import Line
from magi_shared.contract.errors import explain
from magi_shared.models.vocabulary import Call, Message, ModelFailure


async def vote(line: Line, call: Call) -> Ballot:
    """One call, and one more if it needs repair. A vote is never read out of prose."""
    answer = await line.call(call, analysis_in)
    try:
        return Ballot.model_validate_json(answer)
    except ValidationError as error:
        repair = prompt("repair").format(fault=explain(error))
    said = Message("assistant", answer.strip() or "(nothing)")
    line.voice.start_over()
    answer = await line.call(
        replace(call, messages=(*call.messages, said, Message("user", repair))), analysis_in
    )
    try:
        return Ballot.model_validate_json(answer)
    except ValidationError as error:
        raise ModelFailure(
            "invalid_output",
            f"{line.name} gave no valid vote in two tries ({explain(error)}). "
            "Use a model that can fill a JSON schema.",
        ) from None


async def reply(line: Line, call: Call) -> str:
    if answer := (await line.call(call)).strip():
        return answer
    raise ModelFailure("invalid_output", f"{line.name} gave an empty answer. Try again.")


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

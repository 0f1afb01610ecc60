"""A reply that is neither a call nor an answer does not end the work."""

from dataclasses import replace

from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import OwnState, Run
from magi_shared.models.model_caller import NOTHING
from magi_shared.models.tool_calls import is_written_call
from magi_shared.models.vocabulary import Call, Message

_MOST_IN_A_ROW = 3


class Strayed(OwnState):
    in_a_row: int = 0
    step: int = 0
    """The last at which it did."""


class Missteps(Middleware):
    async def before_model(self, run: Run, call: Call) -> Call:
        return replace(call, constrain=True) if run.state(Strayed).step else call

    async def after_model(self, run: Run, message: Message) -> Message:
        # A ballot may quote a call, so a vote is looked at as a vote first.
        if not (message.calls or run.thread.unfinished or run.brief.schema):
            send_back_if_no_answer(run, message.content)
        return message


def send_back_if_no_answer(run: Run, text: str) -> bool:
    empty = text == NOTHING
    if not (empty or is_written_call(text, run.tools)):
        return False
    strayed = run.state(Strayed)
    strayed.in_a_row = strayed.in_a_row + 1 if strayed.step == run.step - 1 else 1
    strayed.step = run.step
    if strayed.in_a_row >= _MOST_IN_A_ROW:
        raise Stop("invalid_output", _why_it_ends(run.seat.caller.name, empty))
    run.seat.writer.start_over()
    run.tell(prompt("empty_reply" if empty else "written_call"))
    return True


def _why_it_ends(model: str, empty: bool) -> str:
    if empty:
        return f"{model} gave {_MOST_IN_A_ROW} empty answers in a row. Try again."
    return (
        f"{model} wrote a tool call as text {_MOST_IN_A_ROW} times in a row, and none ran. Use "
        'another model, or give this one "tool_calls": "constrained" in MAGI_MODEL_OPTIONS.'
    )

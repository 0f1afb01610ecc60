"""What becomes of a message that can never be handled: its case fails, with the cause."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from nats.aio.msg import Msg
from pydantic import ValidationError

from magi_shared.bus import subjects
from magi_shared.bus.faults import is_too_large, retry_forever
from magi_shared.bus.garbage import is_garbage
from magi_shared.bus.streams import CASES
from magi_shared.contract.errors import Problem
from magi_shared.contract.history import QUESTION_CHARS
from magi_shared.contract.later_keys import require_known
from magi_shared.contract.result import failed
from magi_shared.domain.case_state import Claim, Outcome
from magi_shared.stores.cases import StoredState, closing_events
from magi_shared.stores.connection import Bus

GiveUp = Callable[[Bus, Msg, Problem], Awaitable[None]]

_TOO_LARGE = Problem(
    code="too_large",
    message="A message of this case is too large for NATS. "
    "Shorten the request or the seats' answers, or raise the server's max_payload",
)


class Hopeless(Exception):
    """A handler's way to say that trying again will not help."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def certain_cause(fault: Exception, message: Msg) -> Problem | None:
    """If this one fault shows that the message will never be handled."""
    if isinstance(fault, Hopeless):
        return fault.problem
    if is_too_large(fault):
        return _TOO_LARGE
    if isinstance(fault, ValueError) and _is_foreign(message):
        return Problem(code="internal_error", message=f"{message.subject} cannot be read")
    return None


def repeated_cause(fault: Exception, queue: str, tries: int) -> Problem:
    """The fault's own words stay in the log, since they may quote anything."""
    words = f"{queue} failed {tries} times with {type(fault).__name__}. See its service's log"
    return Problem(code="internal_error", message=words)


async def only_drop(bus: Bus, message: Msg, cause: Problem) -> None:
    """For work that no case depends on."""


async def fail_case(bus: Bus, message: Msg, cause: Problem) -> None:
    """One that has its outcome keeps it, and is only closed. Safe to repeat."""
    if message.metadata.stream != CASES:
        return
    end = partial(_end, bus, subjects.case_id_in(message.subject), cause)
    if _is_foreign(message):
        # Once it is deleted it cannot come again, so an outage has to be sat out here.
        await retry_forever(partial(bus.log.delete, message.metadata.sequence.stream))
        await retry_forever(end)
    else:
        await end()


async def _end(bus: Bus, case_id: str, cause: Problem) -> None:
    cases = bus.cases
    while True:
        match await cases.latest_state(case_id):
            case StoredState(seq, Claim() as claim):
                require_known(claim.needs)
                if await _fail(bus, seq, claim, cause):
                    return
            case StoredState(_, Outcome(result=result)) if not await cases.closed_at(case_id):
                for event in closing_events(result):
                    await cases.append_once(event)
                return
            case _:
                return


async def _fail(bus: Bus, seq: int, claim: Claim, cause: Problem) -> bool:
    """With none of the long texts, any of which may be what did not fit."""
    result = claim.result_so_far()
    brief: dict[str, object] = {"question": result.question[:QUESTION_CHARS]}
    with suppress(ValidationError):
        brief["usage"] = (await bus.cases.result(claim)).usage
    result = failed(result.model_copy(update=brief), cause)
    try:
        return await bus.cases.end_early(seq, claim, result)
    except Exception as fault:
        if not is_too_large(fault):
            raise
    return await bus.cases.end_early(seq, claim.amended(request=None), result)


def _is_foreign(message: Msg) -> bool:
    return message.metadata.stream == CASES and is_garbage(message.data)

"""What checkpoints let a user do to a task: pause it, write to it, and start from a snapshot."""

from dataclasses import replace

from pydantic import BaseModel

from magi_persona.history.past_turns import shortened
from magi_persona.runtime.checkpoint_store import CheckpointStore
from magi_persona.runtime.interruptions import Stop, Suspended
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.bus import subjects
from magi_shared.bus.faults import retry_forever
from magi_shared.contract.events import Handoff, Steer
from magi_shared.models.vocabulary import Call, Message
from magi_shared.stores.case_files import CaseFiles

_MOST_SAID, _SAID_CHARS = 20, 4000


class Steering(BaseModel):
    heard: int = 0
    """The sequence of the last message that was passed on."""
    said: list[str] = []
    """The latest of what the user has said beside the task itself. It outlasts any summary."""

    def keep(self, words: str) -> None:
        self.said = [*self.said, shortened(words, _SAID_CHARS)][-_MOST_SAID:]


class Checkpoints(Middleware):
    """Every task has this."""

    async def before_model(self, run: Run, call: Call) -> Call:
        if await retry_forever(lambda: run.seat.bus.cases.is_paused(run.seat.claim)):
            raise Suspended("paused")
        if run.depth:
            return call
        if run.request.snapshot and not run.step:
            call = replace(call, messages=(*await _restore(run), call.messages[-1]))
        await _pass_on_messages(run)
        return call

    async def after_model(self, run: Run, message: Message) -> Message:
        # One that came during the last step must not go unheard.
        if not (run.depth or message.calls):
            await _pass_on_messages(run)
        return message


async def _pass_on_messages(run: Run) -> None:
    steering, subject = run.state(Steering), subjects.cue(run.case_id, "message")
    while entry := await retry_forever(lambda: run.seat.bus.log.next(subject, steering.heard)):
        said = f"A message from the user: {Steer.model_validate_json(entry.data).content}"
        run.tell(said)
        steering.keep(said)
        steering.heard = entry.seq


async def _restore(run: Run) -> list[Message]:
    """Take over another task's state and files, and give its messages."""
    bus = run.seat.bus
    source, _, step = (run.request.snapshot or "").partition("@")
    # By its handoff, since a task that was routed has no seat when it opens.
    handed = subjects.case(source, "handoff.*.tasks.>")
    thread, seq = None, 0
    if isinstance(handoff := await retry_forever(lambda: bus.cases.event(handed)), Handoff):
        checkpoints = CheckpointStore(bus, source, handoff.seat, handoff.round)
        thread, seq = await checkpoints.as_of(int(step) if step else None)
    if not thread or (step and thread.step < int(step)):
        raise Stop("unavailable", f"There is no checkpoint {run.request.snapshot}.")
    if thread.messages[-1].calls:
        thread.close_calls()
    await run.files.copy(CaseFiles(bus, source), until=seq if step else None)
    run.inherit(thread.state)
    run.thread.context_tokens = thread.context_tokens
    steering = run.state(Steering)
    steering.heard = 0
    if (opened := await retry_forever(lambda: bus.cases.opened(source))) and opened.request:
        steering.keep(f"The task that this one goes on from: {opened.request.question}")
    return thread.messages

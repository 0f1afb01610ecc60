"""Checks a task against its success criteria, as it goes and before it may end."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import BaseModel, Field

from magi_persona.history.past_turns import shortened
from magi_persona.history.text import as_text
from magi_persona.middleware.checkpoints import Steering
from magi_persona.middleware.todos import Plan
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import OwnState, Run
from magi_shared.contract.files import is_within
from magi_shared.models.material import fenced
from magi_shared.models.replies import BadForm, filled
from magi_shared.models.vocabulary import Call, Json, Message, ModelFailure

_MOST_CHARS = 60_000
_MOST_FILES = 8
_MOST_REMARKS = 5
_TOKENS_A_CRITERION = 500


class Finding(BaseModel):
    criterion: str
    evidence: str = Field(description="What shows it, or what is missing, in a sentence")
    met: bool


class Assessment(BaseModel):
    criteria: list[Finding] = Field(description="One for each, in the order given")
    percentage: float = Field(description="How much of the task is done, from 0 to 100")
    next_steps: list[str]
    blockers: list[str]

    @property
    def unmet(self) -> list[str]:
        return [finding.criterion for finding in self.criteria if not finding.met]

    def in_words(self) -> str:
        lines = [f"{self.percentage:g}% is done."]
        lines += [
            f"{'Met' if f.met else 'Not met'}: {f.criterion} ({f.evidence})" for f in self.criteria
        ]
        lines += [f"Next: {step}" for step in self.next_steps]
        return "\n".join([*lines, *(f"Blocker: {blocker}" for blocker in self.blockers)])


class Checks(OwnState):
    last: Assessment | None = None
    step: int = 0
    sent_back: int = 0


def assessment_in(answer: str, criteria: Sequence[str]) -> Assessment:
    """In the user's own words for the criteria, and at 100% only if all are met."""
    given = filled(Assessment, answer)
    if len(given.criteria) != len(criteria):
        raise BadForm(f"'criteria' has {len(given.criteria)} entries, and needs {len(criteria)}")
    for finding, criterion in zip(given.criteria, criteria, strict=True):
        finding.criterion = shortened(criterion, 1000)
    given.percentage = round(min(max(0, given.percentage), 99)) if given.unmet else 100
    return given


class Evaluation(Middleware):
    """It does nothing for a request with no `success_criteria`."""

    in_subagents: ClassVar[bool] = False

    every: int = Field(5, ge=1, description="Steps")
    retries: int = Field(2, ge=0, description="How often an answer that falls short is sent back")

    async def before_model(self, run: Run, call: Call) -> Call:
        checks = run.state(Checks) if run.request.success_criteria else None
        if checks and run.step - checks.step >= self.every and not run.thread.unfinished:
            try:
                assessment = await _assess(run, call.messages)
            except ModelFailure as failure:
                run.report("note", f"The work could not be checked this time. {failure}")
            else:
                run.tell(prompt("checked").format(found=fenced("context", assessment.in_words())))
        return call

    async def after_model(self, run: Run, message: Message) -> Message:
        goes_on = message.calls or run.thread.told or run.thread.unfinished
        if goes_on or not run.request.success_criteria:
            return message
        assessment = await _assess(run, run.thread.messages[:-1], message.content)
        if unmet := assessment.unmet:
            if (checks := run.state(Checks)).sent_back >= self.retries:
                raise Stop("criteria_unmet", shortened(f"Not met: {'; '.join(unmet)}", 2000))
            checks.sent_back += 1
            run.seat.writer.start_over()
            run.tell(prompt("unmet").format(found=fenced("context", assessment.in_words())))
        return message


async def _assess(run: Run, messages: Sequence[Message], answer: str | None = None) -> Assessment:
    """By a fresh call, which has no stake in the work and costs the same at any step."""
    criteria, checks = run.request.success_criteria, run.state(Checks)
    checks.step = run.step
    chars = min(_MOST_CHARS, (run.seat.window() or _MOST_CHARS) // 2)
    task = "\n\n".join([run.request.question, *run.state(Steering).said])
    evidence = {
        "The task": shortened(task, chars // 2),
        "The last check": checks.last and checks.last.in_words(),
        "The agent's todos": run.state(Plan).in_words(),
        "The latest of its work": as_text(messages, chars),
        "Its files, the last written first": await _files(run, chars),
        "Its final answer": answer and shortened(answer, chars),
    }
    parts = [f"{name}:\n{fenced('context', text)}" for name, text in evidence.items() if text]
    parts.append("\n- ".join(["The criteria:", *criteria]))
    call = Call(
        prompt("evaluate"),
        (Message("user", "\n\n".join(parts)),),
        schema=_schema(len(criteria)),
        max_tokens=min(run.brief.max_tokens, _TOKENS_A_CRITERION * (len(criteria) + 2)),
    )
    checks.last = await run.seat.caller.aside().fill(call, lambda a: assessment_in(a, criteria))
    run.report("evaluation", checks.last)
    return checks.last


def _schema(criteria: int) -> Json:
    """A small model goes on with a list for as long as the grammar lets it."""
    schema = Assessment.model_json_schema()
    fields = schema["properties"]
    fields["criteria"] |= {"minItems": criteria, "maxItems": criteria}
    for name in ("next_steps", "blockers"):
        fields[name] |= {"maxItems": _MOST_REMARKS}
    return schema


async def _files(run: Run, chars: int) -> str:
    files = [f for f in await run.files.latest() if not is_within(f.path, "/large_tool_results")]
    shown = files[:_MOST_FILES]
    lines = []
    for file in shown:
        text = (await run.files.content(file)).decode(errors="replace")
        lines.append(f"{file.path}:\n{shortened(text, chars // len(shown))}")
    if others := files[_MOST_FILES:]:
        names = shortened(", ".join(file.path for file in others), chars // 10)
        lines.append(f"{len(others)} more: {names}")
    return "\n\n".join(lines)

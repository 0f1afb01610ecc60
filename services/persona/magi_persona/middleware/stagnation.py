"""Notices work that goes nowhere: it nudges, then asks for a new plan, and then gives up."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from magi_persona.middleware.todos import Plan
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import OwnState, Run
from magi_persona.runtime.use import digest
from magi_shared.models.vocabulary import Call, Message

_REMEMBERED = 30
_LONGEST_CYCLE = 5


class Signs(BaseModel):
    """Since the last nudge or completed todo."""

    idle_steps: int = 0
    calls: int = 0
    errors: list[str] = []
    steps: list[str] = []


class Watch(OwnState):
    signs: Signs = Signs()
    outcomes: list[str] = []
    good_steps: int = 0
    nudges: int = 0


class Achieved(BaseModel):
    """Apart from `Watch`, which is stored anew at every step."""

    todos: list[str] = []


class Stagnation(Middleware):
    idle_steps: int = Field(2, ge=1)
    calls_per_todo: int = Field(10, ge=1)
    same_errors: int = Field(3, ge=2, le=_REMEMBERED)
    nudges: int = Field(3, ge=0)
    ignore: list[str] = Field([], description="Tools that are meant to repeat, as in polling")

    async def before_model(self, run: Run, call: Call) -> Call:
        if not (run.step and call.messages[-1].results):
            return call
        watch, plan, achieved = run.state(Watch), run.state(Plan), run.state(Achieved)
        self.observe(watch, *call.messages[-2:])
        # By their words, so that ticking the same item off again earns nothing.
        if fresh := {_mark(todo.content) for todo in plan.completed} - set(achieved.todos):
            achieved.todos = [*achieved.todos, *sorted(fresh)][-500:]
            watch.signs, watch.nudges = Signs(), 0
        if len(plan.completed) == len(plan.todos):
            watch.signs.calls = 0
        if reason := self.stall_in(watch.signs):
            self._escalate(run, watch, reason)
        elif watch.good_steps > self.calls_per_todo:
            watch.nudges = 0
        return call

    def observe(self, watch: Watch, asked: Message, answered: Message) -> None:
        """A step makes progress if one of its calls succeeds with an outcome that is new."""
        pairs = zip(asked.calls, answered.results, strict=False)
        if not (watched := [(c, result) for c, result in pairs if c.name not in self.ignore]):
            return
        signs = watch.signs
        good = [_mark(c.name, c.input, r.content) for c, r in watched if not r.is_error]
        # Once a step: calls made side by side could not learn from each other.
        errors = {_mark(c.name, r.content) for c, r in watched if r.is_error}
        progress = not set(good) <= set(watch.outcomes)
        watch.outcomes = [*watch.outcomes, *good][-max(_REMEMBERED, len(good)) :]
        watch.good_steps = watch.good_steps + 1 if progress else 0
        signs.idle_steps = 0 if progress else signs.idle_steps + 1
        signs.calls += len(watched)
        signs.errors = [*signs.errors, *sorted(errors)][-_REMEMBERED:] if errors else signs.errors
        step = _mark([(c.name, c.input) for c, _ in watched])
        signs.steps = [*signs.steps, step][-3 * _LONGEST_CYCLE :]

    def stall_in(self, signs: Signs) -> str | None:
        if any(signs.errors.count(error) >= self.same_errors for error in signs.errors):
            return f"the same error came {self.same_errors} times"
        if _goes_round(signs.steps):
            return "the same calls are going round in a cycle"
        if signs.idle_steps >= self.idle_steps:
            return f"{signs.idle_steps} steps in a row brought nothing new"
        if signs.calls >= self.calls_per_todo:
            return f"{signs.calls} tool calls have completed no todo"
        return None

    def _escalate(self, run: Run, watch: Watch, reason: str) -> None:
        if watch.nudges > self.nudges:
            raise Stop("stagnated", f"Gave up after {self.nudges} nudges and a new plan: {reason}.")
        watch.signs, watch.good_steps, watch.nudges = Signs(), 0, watch.nudges + 1
        replan = watch.nudges > self.nudges
        run.tell(prompt("replan" if replan else "nudge").format(reason=reason))
        run.report("nudge", {"reason": reason, "count": watch.nudges, "replan": replan})


def _goes_round(steps: Sequence[str]) -> bool:
    """Three times. One call made again and again is no cycle: it may be turning pages."""
    return any(
        len(set(steps[-length:])) > 1 and list(steps[-3 * length :]) == [*steps[-length:]] * 3
        for length in range(2, _LONGEST_CYCLE + 1)
    )


def _mark(*parts: object) -> str:
    return digest(*parts)[:10]

"""The agent's plan, which the user sees too."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.tool import Tool
from magi_persona.runtime.use import Use
from magi_shared.contract.base import AnyCase, now
from magi_shared.contract.request import Filled
from magi_shared.models.vocabulary import Call

_MOST = 200


class Item(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field("", max_length=40, description="Leave it out for a new item")
    content: Filled = Field(max_length=300, description="Such as: Run the tests")
    activeForm: str = Field("", max_length=300, description="Such as: Running the tests")  # noqa: N815
    status: Annotated[Literal["pending", "in_progress", "completed"], AnyCase] = "pending"


class Todo(Item):
    created: datetime
    updated: datetime


class Plan(BaseModel):
    todos: list[Todo] = []

    @property
    def completed(self) -> list[Todo]:
        return [todo for todo in self.todos if todo.status == "completed"]

    def in_words(self) -> str:
        return "\n".join(f"{todo.id}. [{todo.status}] {todo.content}" for todo in self.todos)


def revised(old: Sequence[Todo], items: Sequence[Item], at: datetime) -> list[Todo]:
    """An item is an old one if it has its id or, lacking an id, its words."""
    named = [item.id for item in items if item.id]
    if len(set(named)) < len(named):
        raise ToolError("Two items have the same id")
    by_id = {todo.id: todo for todo in old}
    by_words = {todo.content: todo.id for todo in old if todo.id not in named}
    unused = (id for id in map(str, count(1)) if id not in by_id and id not in named)
    todos = []
    for item in items:
        id = item.id or by_words.pop(item.content, "") or next(unused)
        fields = item.model_dump() | {"id": id, "activeForm": item.activeForm or item.content}
        was = by_id.get(id)
        if not (was and was.model_dump(include=set(fields)) == fields):
            was = Todo(**fields, created=was.created if was else at, updated=at)
        todos.append(was)
    return todos


class Todos(Middleware):
    def tools(self) -> Sequence[Tool]:
        return [Tool.of(self.write_todos)]

    async def before_model(self, run: Run, call: Call) -> Call:
        # A task that starts from a snapshot has a plan already.
        if not run.step and run.state(Plan).todos:
            _report(run)
        return call

    async def write_todos(
        self, use: Use, todos: Annotated[list[Item], Field(max_length=_MOST)]
    ) -> str:
        """Set your whole plan, which the user sees. Use it for any work of three steps or more.

        Keep each item to a few tool calls. Mark it in_progress as you start on it, and completed
        as soon as it is truly done.
        """
        plan = use.run.state(Plan)
        plan.todos = revised(plan.todos, todos, now())
        _report(use.run)
        ids = ", ".join(todo.id for todo in plan.todos)
        return f"{len(plan.completed)} of {len(plan.todos)} completed. The ids, in order: {ids}"


def _report(run: Run) -> None:
    plan = run.state(Plan)
    done, total = len(plan.completed), len(plan.todos)
    percentage = 100 * done // total if total else 0
    run.report("todos", plan.todos)
    run.report(
        "progress", {"completed_todos": done, "total_todos": total, "percentage": percentage}
    )

"""Lets an agent read its owner's records, and make those of some kinds."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from magi_persona.records import reading
from magi_persona.records.writing import MAKERS, changer, maker
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.tool import Tool
from magi_shared.contract.drafts import Keyword, keyword
from magi_shared.contract.request import AgentName
from magi_shared.models.vocabulary import Message, ToolCall, ToolResult

_Kept = Annotated[
    Literal["todo", "feature", "bug", "lead", "project", "task", "note"],
    BeforeValidator(lambda word: str(keyword(word)).removesuffix("s")),
]
_REMINDER = (
    "Nothing has been stored, so the owner will find no record of this. "
    "Store it now, or say why there is nothing to store."
)


class Keeping(BaseModel):
    settled: bool = False
    """Something was stored or handed on, or the agent has been reminded."""


class Records(Middleware):
    keeps: list[_Kept] = Field([], description="The kinds that it may make and change")
    required_for: list[Annotated[str, Keyword]] = Field(
        [], description="Intents for which it is reminded, once, if it stores nothing"
    )
    approved_to: AgentName | None = Field(None, description="Who is handed an approved feature")

    def tools(self) -> Sequence[Tool]:
        kinds = list(dict.fromkeys(self.keeps))
        # What waits for the owner's word is not an agent's to change.
        changed = [kind for kind in kinds if kind not in ("feature", "todo")]
        making = [maker(kind, self.approved_to) for kind in kinds]
        return [*_reading(), *making, *([changer(changed)] if changed else [])]

    async def after_tool(self, run: Run, call: ToolCall, result: ToolResult) -> ToolResult:
        if call.name in (*MAKERS.values(), "update_record", "hand_on") and not result.is_error:
            run.state(Keeping).settled = True
        return result

    async def after_model(self, run: Run, message: Message) -> Message:
        route, keeping = run.seat.claim.route, run.state(Keeping)
        required = route and route.intent in self.required_for and not run.depth
        if required and not (message.calls or keeping.settled):
            keeping.settled = True
            run.tell(_REMINDER)
        return message


@cache
def _reading() -> list[Tool]:
    tools = (reading.find_records, reading.read_record, reading.find_rulings)
    return [Tool.of(function) for function in tools]

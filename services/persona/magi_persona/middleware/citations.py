"""Holds an answer to its sources: it may cite only records and rulings that it has been shown."""

import re

from pydantic import BaseModel

from magi_persona.runtime.interruptions import Stop
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_shared.contract.items import KINDS
from magi_shared.models.vocabulary import Message, ToolCall, ToolResult

_PREFIXES = "|".join(kind.prefix for name, kind in KINDS.items() if name != "input")
_RECORD = rf"(?<![A-Za-z0-9])((?:{_PREFIXES})-[0-9A-F]{{8}})"
_CITED = re.compile(rf"{_RECORD}|\[case ([\w-]{{1,64}})\]")
_SHOWN = re.compile(rf'{_RECORD}|(?:"case_id":"|as case )([\w-]{{1,64}})|\[case ([\w-]{{1,64}})\]')


class Sources(BaseModel):
    shown: set[str] = set()
    corrected: bool = False


class Citations(Middleware):
    def prompt(self) -> str:
        return (
            "Cite each record that you rely on by its id in square brackets, and each ruling as "
            "[case ID]. Cite only what a tool has shown you."
        )

    async def after_tool(self, run: Run, call: ToolCall, result: ToolResult) -> ToolResult:
        if not result.is_error:
            run.state(Sources).shown.update(map("".join, _SHOWN.findall(result.content)))
        return result

    async def after_model(self, run: Run, message: Message) -> Message:
        sources = run.state(Sources)
        cited = set(map("".join, _CITED.findall(message.content))) - sources.shown
        invented = ", ".join(sorted(id for id in cited if id not in run.goal))
        if invented and not message.calls:
            if sources.corrected:
                raise Stop("invalid_output", f"The answer cited what no tool showed: {invented}.")
            sources.corrected = True
            run.tell(f"No tool has shown you {invented}. Look it up, or answer again without it.")
        return message

"""Who decides a call under the `council` policy: `tool-guard`, or the guard's ladder."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import DirectoryPath, PlainValidator, ValidationInfo, model_validator

from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.use import Use
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import CouncilName, to_request
from magi_shared.contract.result import Result
from magi_shared.guard import councils
from magi_shared.guard.findings import Finding, overall
from magi_shared.guard.project import Place
from magi_shared.guard.rule_files import Rules, load_rules
from magi_shared.guard.rules import apply_rules, apply_tool_rules
from magi_shared.guard.scripts import Script, scripts_run_by
from magi_shared.guard.tools import ToolCall

_REQUEST_CHARS = 20_000


class Verdict(NamedTuple):
    approved: bool | None = None
    """None where it takes a person."""
    reason: str = ""
    by: str = ""
    case_id: str | None = None


def _rules(named: object, info: ValidationInfo) -> Rules:
    if isinstance(named, Rules):
        return named
    return load_rules(str(named), (info.context or {}).get("folder", Path()))


class Ladder(Middleware):
    rules: Annotated[Rules, PlainValidator(_rules)] = Rules("read")
    shells: dict[str, str] = {}
    """The tools that run a shell command, each with the argument that holds it."""
    project: DirectoryPath | None = None
    """Where those commands start."""
    screen: bool = True
    council: CouncilName = councils.COUNCIL

    @model_validator(mode="after")
    def _shells_have_a_folder(self) -> Self:
        if self.shells and not (self.project and self.project.is_absolute()):
            raise ValueError("with `shells`, give the whole path of their folder as `project`")
        return self

    async def judge(self, use: Use) -> Verdict:
        findings, scripts = await asyncio.to_thread(self._look, use)
        outcome, reason, _ = overall(findings)
        if outcome != "pass":
            return Verdict(None if outcome == "ask" else outcome == "allow", reason, "(rules)")
        about = _about(use) | ({"working directory": str(self.project)} if self.project else {})
        said = [use.run.request.question[:_REQUEST_CHARS]]
        context = await asyncio.to_thread(councils.context_for, said, about, scripts)
        if self.screen:
            screened = await _consult(use, context, council=councils.SCREEN)
            if screened and councils.passes_screen(screened):
                return _verdict(screened)
        return _verdict(await _consult(use, context, council=self.council))

    def _look(self, use: Use) -> tuple[list[Finding], dict[str, Script]]:
        """An agent's own tool may share its name with one that the rules know, and do otherwise."""
        named = apply_tool_rules(self.rules, use.call.name)
        if not (self.project and (holder := self.shells.get(use.call.name))):
            return named, {}
        settings = use.run.seat.settings
        own = tuple(filter(None, (settings.agents, settings.councils)))
        place = Place(self.project, protected=own, secret=(settings.data_dir,))
        call = ToolCall("Bash", {"command": use.input.get(holder)}, self.project)
        findings = [*named, *apply_rules(self.rules, call, place)]
        if set(use.input) != {holder}:
            findings.append(Finding("pass", "its other arguments may change what it does"))
        return findings, scripts_run_by(call, place)


async def judge(use: Use) -> Verdict:
    for each in use.run.middleware:
        if isinstance(each, Ladder):
            return await each.judge(use)
    material = {"the user's request": use.run.request.question[:_REQUEST_CHARS]} | _about(use)
    context = json.dumps(material, ensure_ascii=False, indent=1)
    return _verdict(await _consult(use, context, council="tool-guard", rule="unanimous"))


def _about(use: Use) -> dict[str, Any]:
    return {
        "tool": use.call.name,
        "what the tool does": use.run.tools[use.call.name].description,
        "arguments": use.input,
    }


async def _consult(use: Use, context: str, **council: str) -> Result | None:
    question = prompt("guard").format(agent=use.run.agent, tool=use.call.name)
    try:
        return await use.consult(to_request({"question": question, "context": context} | council))
    except (Refusal, ToolError):
        return None


def _verdict(result: Result | None) -> Verdict:
    if not (result and (final := result.final)):
        return Verdict(case_id=result.case_id if result else None)
    return Verdict(councils.agreed(result), final.summary, final.by or "(council)", result.case_id)

"""A task as the terminal shows it: a line for each thing done, and below them where it stands."""

from typing import Any

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.text import Text

from magi._cli.views.terminal import exactly, one_line, plain
from magi._cli.views.vote_view import fields_of, reading_prompt, tool_call, tool_failure
from magi._client import Event

Json = dict[str, Any]

_MARKS = {"completed": ("✔", "green"), "in_progress": ("▸", "bold"), "pending": ("○", "dim")}
_MOST_TODOS = 10
_MOST_SUBAGENTS = 5


class TaskView:
    def __init__(self, agent: str) -> None:
        self.live = True
        self._agent = agent
        self._todos: list[Json] = []
        self._subagents: dict[str, str] = {}
        self._evaluation: Json = {}
        self._spent = self._text = self._progress = ""

    def follow(self, event: Event) -> list[Text]:
        """Gives the lines that the event adds to the log."""
        fields = fields_of(event)
        if not fields.get("subagent_id"):
            return self._note(event, fields)
        # A sub-agent's plan is its own, and would take the place of the task's.
        lines = [] if event.type in ("todos", "evaluation") else self._note(event, fields)
        return [Text("  ↳ ", "dim") + line for line in lines]

    def _note(self, event: Event, fields: Json) -> list[Text]:
        match event.type, event.data:
            case "agent_start", _:
                self._text = ""
            case "reading", _:
                self._progress = reading_prompt(event)
            case "thinking", _:
                self._text += event.content or ""
            case "tool_use", _:
                said, self._text = self._text.strip(), ""
                lines = [_line(f"“{said}”")] if said else []
                # Those two are told better by the events that they give rise to.
                plain_call = fields["tool"] not in ("write_todos", "task")
                return [*lines, tool_call(fields)] if plain_call else lines
            case "tool_stream", data:
                told = data if isinstance(data, str) else exactly(data)
                self._progress = f"{fields['tool']}: {told}"
            case "tool_result", _:
                self._progress = ""
                return [tool_failure(fields)] if fields["is_error"] else []
            case "approval_response", _:
                answer = "Approved" if fields["approved"] else "Denied"
                why = f": {fields['reason']}" if fields["reason"] else ""
                return [_line(f"{answer} by {fields['by']}{why}", "bold")]
            case "input_request", _ if fields["linked_case_id"]:
                return [_line(f"Opened case {fields['linked_case_id']}: {event.content}", "dim")]
            case "steer", _:
                return [_line(f"From {fields['by']}: {event.content or fields['action']}", "bold")]
            case "todos", list(todos):
                done = {todo["id"] for todo in self._todos if todo["status"] == "completed"}
                self._todos = todos
                return [
                    _todo(t) for t in todos if t["status"] == "completed" and t["id"] not in done
                ]
            case "cost", {"total_usd": usd, "steps": steps}:
                self._spent = f"step {steps} · {'cost unknown' if usd is None else f'${usd:.4f}'}"
            case "subagent_start", {"subagent_id": id, "task": task}:
                self._subagents[id] = task
                return [_line(f"Sub-agent started: {task}", "magenta")]
            case "subagent_end", {"subagent_id": id, "result": result}:
                self._subagents.pop(id, None)
                how = "failed" if event.data.get("is_error") else "finished"
                return [_line(f"Sub-agent {how}: {result}", "magenta")]
            case "evaluation", {"percentage": percentage, "blockers": blockers}:
                self._evaluation = event.data
                blocked = f". Blocked by: {'; '.join(blockers)}" if blockers else ""
                return [_line(f"Judged {percentage:.0f}% done{blocked}", "dim")]
            case "nudge", {"reason": reason}:
                return [_line(f"Nudged: {reason}", "yellow")]
            case "note", str(note):
                return [_line(note, "yellow")]
            case "summary", {"messages": messages}:
                return [_line(f"Summarised {messages} earlier messages", "dim")]
            case "file", {"path": path, "size": int(size)}:
                return [_line(f"Saved {path} ({size:,} bytes)", "dim")]
        return []

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts = [*self._plan(), *self._criteria(), *(self._under_way() if self.live else ())]
        for part in parts:
            if self.live and isinstance(part, Text):
                part.no_wrap, part.overflow = True, "ellipsis"
        if parts:
            title = plain(" · ".join(filter(None, [self._agent, self._spent])), "bold")
            yield Panel(Group(*parts), title=title, title_align="left")

    def _plan(self) -> list[RenderableType]:
        if not (todos := self._todos):
            return []
        done = sum(todo["status"] == "completed" for todo in todos)
        heading = Text(f"{done} of {len(todos)} done ({done / len(todos):.0%})", "bold")
        if not self.live:
            return [heading, *map(_todo, todos)]
        due = next((n for n, todo in enumerate(todos) if todo["status"] != "completed"), done)
        first = max(min(due - 2, len(todos) - _MOST_TODOS), 0)
        bar = ProgressBar(total=len(todos), completed=done)
        return [heading, bar, Text(), *map(_todo, todos[first : first + _MOST_TODOS])]

    def _criteria(self) -> list[Text]:
        return [
            _line(f"Met: {each['criterion']}", "green")
            if each["met"]
            else _line(f"Not met: {each['criterion']}", "yellow")
            for each in self._evaluation.get("criteria", ())
        ]

    def _under_way(self) -> list[Text]:
        tasks = list(self._subagents.values())
        lines = [_line(f"↳ {task}", "magenta") for task in tasks[:_MOST_SUBAGENTS]]
        if len(tasks) > _MOST_SUBAGENTS:
            lines.append(Text(f"↳ and {len(tasks) - _MOST_SUBAGENTS} more", "magenta"))
        latest = self._progress or self._text.strip().rpartition("\n")[2][-70:]
        return [*lines, _line(latest or "…", "dim")]


def _todo(todo: Json) -> Text:
    mark, style = _MARKS.get(todo["status"], _MARKS["pending"])
    doing = todo["status"] == "in_progress" and todo.get("activeForm")
    return _line(f"{mark} {doing or todo['content']}", style)


def _line(text: str, style: str = "") -> Text:
    return plain(one_line(text), style)

"""Moves a large tool result out of the history and into a file."""

from dataclasses import replace

from pydantic import Field

from magi_persona.files.workspace import announce, results_folder
from magi_persona.prompting import prompt
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.use import digest
from magi_shared.contract.files import MAX_FILE_BYTES
from magi_shared.models.vocabulary import ToolCall, ToolResult


class Eviction(Middleware):
    """It leaves results alone for an agent that has no `read_file` to fetch them with."""

    chars: int = Field(80_000, ge=1000)
    preview_chars: int = Field(2000, ge=0)

    async def after_tool(self, run: Run, call: ToolCall, result: ToolResult) -> ToolResult:
        text = result.content
        if len(text) <= self.chars or call.name == "read_file" or "read_file" not in run.tools:
            return result
        whole = text.encode(errors="replace")
        data = whole[:MAX_FILE_BYTES].decode(errors="ignore").encode()
        token = digest(call.id, text)
        path = f"{results_folder(run)}/{token[:12]}.txt"
        announce(run, await run.files.write(path, data, token))
        note = prompt("evicted").format(
            chars=len(text),
            lines=text.count("\n") + 1,
            what="All of it" if data == whole else "Its first 16 MiB",
            path=path,
        )
        return replace(result, content=f"{text[: min(self.preview_chars, self.chars)]}\n\n{note}")

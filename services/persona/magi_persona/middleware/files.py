"""The file tools."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, permutations
from typing import Annotated

from pydantic import Field, field_validator

from magi_persona.files import text
from magi_persona.files.mount import Mount
from magi_persona.files.workspace import Listed, Workspace, announce, mounted
from magi_persona.prompting import prompt
from magi_persona.runtime.interruptions import Stop, ToolError
from magi_persona.runtime.middleware import Middleware
from magi_persona.runtime.run import Run
from magi_persona.runtime.tool import Policy, Tool
from magi_persona.runtime.use import Use
from magi_shared.contract.errors import Refusal
from magi_shared.contract.files import clean, is_within
from magi_shared.models.vocabulary import Call, Json, ToolCall, ToolResult
from magi_shared.stores.case_files import Version, batches

Skip = Annotated[int, Field(ge=0, description="How many to skip")]
Most = Annotated[int, Field(ge=1)]
Glob = Annotated[str, Field(max_length=200, description="Such as *.py, or tests/*.py")]
Some = Annotated[str, Field(min_length=1)]

_WRITERS = ("write_file", "edit_file", "rollback_file")
_MOST_LISTED, _MOST_MATCHES = 200, 100


class Files(Middleware):
    mounts: dict[str, Mount] = Field({}, description="Real folders, by where they appear")

    @field_validator("mounts")
    @classmethod
    def _apart(cls, mounts: dict[str, Mount]) -> dict[str, Mount]:
        try:
            points = [clean(point) for point in mounts]
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None
        for inner, outer in permutations([*points, "/large_tool_results"], 2):
            if is_within(inner, outer):
                raise ValueError(f"{inner} lies within {outer}. Mount each under a name of its own")
        return dict(zip(points, mounts.values(), strict=True))

    def tools(self) -> Sequence[Tool]:
        readers = Tool.of(self.read_file), Tool.of(self.list_files), Tool.of(self.search_files)
        writers = (Tool.of(getattr(self, name), policy=self._policy) for name in _WRITERS)
        return [_in_turn(tool) for tool in (*readers, *writers)]

    def prompt(self) -> str:
        folders = (
            f"{point} is a real folder, {'writable' if mount.writable else 'read-only'}."
            for point, mount in self.mounts.items()
        )
        return " ".join([prompt("files"), *folders])

    async def before_model(self, run: Run, call: Call) -> Call:
        # Not when the agent's file is read: only the process that runs this agent has the folder.
        for point, mount in self.mounts.items():
            if not (run.step or await asyncio.to_thread(mount.folder.is_dir)):
                raise Stop("unavailable", f"There is no folder {mount.folder} to mount at {point}.")
        return call

    async def before_tool(self, run: Run, call: ToolCall) -> ToolCall | ToolResult:
        """Nobody is asked to approve a write that could not be made."""
        if call.name in _WRITERS and isinstance(path := call.input.get("path"), str):
            try:
                Workspace(run, self.mounts).writable(path)
            except (ToolError, Refusal) as objection:
                return ToolResult(call.id, str(objection), is_error=True)
        return call

    async def read_file(
        self,
        use: Use,
        path: str,
        offset: Skip = 0,
        limit: Most = 2000,
        column: Annotated[int, Field(ge=0, description="To go on in a very long line")] = 0,
        version: Annotated[Most | None, Field(description="By default, the latest")] = None,
    ) -> str:
        """Read `limit` lines of a text file. Each comes after its number and a tab."""
        data = await self._files(use).read(path, version)
        return text.page(text.text_of(data), offset, limit, column)

    async def list_files(
        self, use: Use, path: str = "/", glob: Glob = "*", offset: Skip = 0
    ) -> str:
        """List the files in a folder and all below it."""
        found = await self._files(use).listing(path, glob)
        lines = [_described(each) for each in found[offset : offset + _MOST_LISTED]]
        if (end := offset + len(lines)) < len(found):
            lines.append(f"[{len(found) - end} more files: offset={end}]")
        return "\n".join(lines) or "No files"

    async def search_files(
        self,
        use: Use,
        pattern: Annotated[Some, Field(max_length=1000)],
        path: str = "/",
        glob: Glob = "*",
        ignore_case: bool = False,
    ) -> str:
        """Find the lines that match a regular expression, with no look-around, as grep does."""
        files, found_in = self._files(use), text.matcher(pattern, ignore_case)
        unread: list[str] = []

        async def search(file: Listed) -> list[str]:
            try:
                matches = text.matches(text.text_of(await files.content(file)), found_in)
            except (ToolError, OSError):
                unread.append(file.path)
                return []
            return [f"{file.path}:{n}: {line}" for n, line in islice(matches, _MOST_MATCHES + 1)]

        lines: list[str] = []
        for batch in batches(await files.listing(path, glob)):
            lines += [line for some in await asyncio.gather(*map(search, batch)) for line in some]
            if len(lines) > _MOST_MATCHES:
                lines[_MOST_MATCHES:] = ["[There are more. Narrow the search]"]
                break
        note = (
            f"\n[{len(unread)} not searched, as not readable text, such as {min(unread or [''])}]"
        )
        return ("\n".join(lines) or "No matches") + note * bool(unread)

    async def write_file(self, use: Use, path: str, content: str, append: bool = False) -> str:
        """Create a file, replace its content, or append to it. Folders need no making."""
        written = await self._files(use).write(path, content.encode(), use.token, append=append)
        return _stored(use, written)

    async def edit_file(
        self, use: Use, path: str, old_string: Some, new_string: str, replace_all: bool = False
    ) -> str:
        """Replace exact text in a file. It must be there just once, unless `replace_all` is set."""

        def edit(data: bytes) -> bytes:
            return text.replaced(text.editable(data), old_string, new_string, replace_all).encode()

        return _stored(use, await self._files(use).change(path, edit, use.token))

    async def rollback_file(self, use: Use, path: str, version: Most) -> str:
        """Give a file the content of an earlier version again. No version is lost."""
        files = self._files(use)
        return _stored(use, await files.write(path, await files.read(path, version), use.token))

    def _files(self, use: Use) -> Workspace:
        return Workspace(use.run, self.mounts)

    def _policy(self, arguments: Json) -> Policy:
        place = mounted(self.mounts, clean(str(arguments.get("path"))))
        return place.mount.policy if place else "allow"


def _in_turn(tool: Tool) -> Tool:
    """A step's calls run side by side, but a model means those on files in the order given."""

    async def run(use: Use) -> object:
        assert tool.run
        async with use.run.file_turn:
            return await tool.run(use)

    return replace(tool, run=run)


def _described(file: Listed) -> str:
    version = f", version {file.version.version}" if file.version else ""
    return f"{file.path} ({file.size} bytes{version})"


def _stored(use: Use, version: Version) -> str:
    announce(use.run, version)
    return f"Saved {_described(Listed(version.path, version.size, version))}"

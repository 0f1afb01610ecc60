"""The one tree of paths that an agent sees, and what it may do where."""

import asyncio
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from magi_persona.files.mount import Mount, Parts
from magi_persona.files.text import appended
from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.run import Run
from magi_shared.contract.files import clean, is_within
from magi_shared.stores.case_files import Version


class Mounted(NamedTuple):
    mount: Mount
    parts: Parts


class Listed(NamedTuple):
    path: str
    size: int
    version: Version | None = None


def mounted(mounts: Mapping[str, Mount], path: str) -> Mounted | None:
    for point, mount in mounts.items():
        if is_within(path, point):
            return Mounted(mount, path.removeprefix(point).split("/")[1:])
    return None


def results_folder(run: Run) -> str:
    """Where its large tool results go. It may read them, however it is confined."""
    return clean(f"/large_tool_results/{run.subagent_id or ''}")


def announce(run: Run, version: Version) -> None:
    run.report("file", version.model_dump(include={"path", "version", "size"}))


class Workspace:
    def __init__(self, run: Run, mounts: Mapping[str, Mount]) -> None:
        self._run, self._case_files, self._mounts = run, run.files, mounts

    async def listing(self, folder: str, glob: str) -> list[Listed]:
        folder = clean(folder)
        kept = await self._case_files.latest()
        found = [Listed(v.path, v.size, v) for v in kept if not mounted(self._mounts, v.path)]
        for point, mount in self._mounts.items():
            inside = mounted({point: mount}, folder)
            if inside or is_within(point, folder):
                sizes = await asyncio.to_thread(mount.sizes, inside.parts if inside else [])
                found += [Listed(point + path, size) for path, size in sizes.items()]
        # `*` crosses folders, so `**/` adds nothing but a folder that must be there.
        pattern = (
            glob.replace("**/", "*") if glob.startswith("/") else f"*/{glob.replace('**/', '*')}"
        )
        return sorted(
            each
            for each in found
            if is_within(each.path, folder)
            and self._sees(each.path)
            and fnmatchcase(each.path, pattern)
        )

    async def content(self, listed: Listed) -> bytes:
        return await (
            self._case_files.content(listed.version) if listed.version else self.read(listed.path)
        )

    async def read(self, path: str, version: int | None = None) -> bytes:
        path = self._own(path)
        if version or not (place := mounted(self._mounts, path)):
            return await self._case_files.content(await self._case_files.find(path, version))
        return _present(await asyncio.to_thread(place.mount.read, place.parts), path)

    async def write(self, path: str, data: bytes, token: str, *, append: bool = False) -> Version:
        path = self.writable(path)
        if place := mounted(self._mounts, path):
            return await self._on_disk(
                path, place, lambda old: appended(old, data) if append and old else data, token
            )
        return await self._case_files.write(path, data, token, append=append)

    async def change(self, path: str, edit: Callable[[bytes], bytes], token: str) -> Version:
        path = self.writable(path)
        if place := mounted(self._mounts, path):
            return await self._on_disk(path, place, lambda old: edit(_present(old, path)), token)
        return await self._case_files.change(path, edit, token)

    def writable(self, path: str) -> str:
        path = self._own(path)
        if place := mounted(self._mounts, path):
            if not place.mount.writable:
                raise ToolError(f"{path} is in a read-only folder")
            if self._run.seat.claim.mode != "task":
                # The other seats would read it.
                raise ToolError(f"{path} is in a folder that only a task may write to")
        return path

    async def _on_disk(
        self, path: str, place: Mounted, make: Callable[[bytes | None], bytes], token: str
    ) -> Version:
        """The case keeps the file as it was found and as it was left, for a rollback."""
        async with place.mount.writing:
            if done := await self._case_files.written(path, token):
                return done
            found = await asyncio.to_thread(place.mount.read, place.parts)
            data = await self._case_files.settled(token, lambda: make(found))
            if found != data:
                if found is not None:
                    await self._case_files.write(path, found, f"{token}-found")
                await asyncio.to_thread(place.mount.write, place.parts, data)
            return await self._case_files.write(path, data, token)

    def _own(self, path: str) -> str:
        if not self._sees(path := clean(path)):
            given = ", ".join(self._run.only_files or ()) or "none"
            raise ToolError(f"{path} is not among the files that you were given: {given}")
        return path

    def _sees(self, path: str) -> bool:
        only = self._run.only_files
        return only is None or any(is_within(path, f) for f in (*only, results_folder(self._run)))


def _present(data: bytes | None, path: str) -> bytes:
    if data is None:
        raise ToolError(f"There is no file {path}")
    return data

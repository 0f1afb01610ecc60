"""A real folder. It is entered one name at a time, and no symbolic link is ever followed."""

import asyncio
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator, model_validator

from magi_persona.runtime.interruptions import ToolError
from magi_persona.runtime.tool import Policy
from magi_shared.contract.base import AnyCase, Strict
from magi_shared.contract.files import FILE_TOO_LARGE, MAX_FILE_BYTES, is_fit

Parts = list[str]


class Mount(Strict):
    folder: Path
    writable: bool = False
    policy: Annotated[Policy, AnyCase] = Field("human", description="For each write")
    hide: list[str] = Field([".git", ".env", ".env.*"], description="Names, at any depth")

    @model_validator(mode="before")
    @classmethod
    def _just_the_folder(cls, given: object) -> object:
        return {"folder": given} if isinstance(given, str | Path) else given

    @field_validator("folder")
    @classmethod
    def _beside_the_agents_file(cls, folder: Path, info: ValidationInfo) -> Path:
        # An empty variable stays as it is written: `$REPO/etc` must not become `/etc`.
        variables = {name: value for name, value in os.environ.items() if value}
        named = Path(Template(str(folder)).safe_substitute(variables)).expanduser()
        return Path((info.context or {}).get("folder", ""), named).absolute()

    @cached_property
    def writing(self) -> asyncio.Lock:
        """Held from reading a file to replacing it, or one sub-agent could undo another's edit."""
        return asyncio.Lock()

    def read(self, parts: Parts) -> bytes | None:
        """None if there is no such file."""
        with suppress(FileNotFoundError), self._beside(parts) as (folder, name):
            _require_file(os.stat(name, dir_fd=folder, follow_symlinks=False))
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with os.fdopen(os.open(name, flags, dir_fd=folder), "rb") as file:
                return file.read(_require_file(os.fstat(file.fileno())).st_size)
        return None

    def write(self, parts: Parts, data: bytes) -> None:
        """By a rename, so that no crash leaves half a file and no hard link is written through."""
        with self._beside(parts, create=True) as (folder, name):
            draft = f".magi-{secrets.token_hex(8)}"
            opened = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
            try:
                with os.fdopen(opened, "wb") as file:
                    with suppress(FileNotFoundError):
                        old = _require_file(os.stat(name, dir_fd=folder, follow_symlinks=False))
                        os.fchmod(opened, old.st_mode & 0o777)
                    file.write(data)
                os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=folder)

    def sizes(self, parts: Parts) -> dict[str, int]:
        """Of the file there or the files below, by their paths from the mount's root."""
        with suppress(FileNotFoundError), self._beside(parts) as (folder, name):
            return dict(self._walk(folder, name, "".join(f"/{part}" for part in parts)))
        return {}

    def _walk(self, folder: int, name: str, path: str) -> Iterator[tuple[str, int]]:
        # What vanishes meanwhile, or may not be entered, is left out.
        with suppress(OSError), ExitStack() as opened:
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            if stat.S_ISREG(status.st_mode):
                yield path, status.st_size
            elif stat.S_ISDIR(status.st_mode):
                inner = _enter(opened, folder, name)
                for each in os.listdir(inner):  # noqa: PTH208
                    if is_fit(each) and not self._hides(each):
                        yield from self._walk(inner, each, f"{path}/{each}")

    def _hides(self, name: str) -> bool:
        # Some file systems take any letter case.
        return any(fnmatchcase(name.casefold(), pattern.casefold()) for pattern in self.hide)

    @contextmanager
    def _beside(self, parts: Parts, *, create: bool = False) -> Iterator[tuple[int, str]]:
        """The open folder that holds the last part, and that part."""
        if hidden := next(filter(self._hides, parts), None):
            raise ToolError(f"The operator has hidden {hidden}")
        with ExitStack() as opened:
            folder = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
            opened.callback(os.close, folder)
            for name in parts[:-1]:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=folder)
                if not stat.S_ISDIR(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
                    raise ToolError(f"{name} is not a folder. Symbolic links are not followed")
                folder = _enter(opened, folder, name)
            yield folder, parts[-1] if parts else "."


def _enter(opened: ExitStack, folder: int, name: str) -> int:
    inner = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
    opened.callback(os.close, inner)
    return inner


def _require_file(status: os.stat_result) -> os.stat_result:
    if stat.S_ISDIR(status.st_mode):
        raise ToolError("That is a folder. Use list_files")
    if not stat.S_ISREG(status.st_mode):
        raise ToolError("That is not a plain file. Symbolic links are not followed")
    if status.st_size > MAX_FILE_BYTES:
        raise ToolError(FILE_TOO_LARGE)
    return status

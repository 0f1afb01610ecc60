"""Supplying a task with files, and saving those that it made."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from magi._cli.actions.cases import path_of
from magi._cli.inputs import read_bytes
from magi._connection import Connection, MagiError
from magi_shared.contract.errors import Refusal
from magi_shared.contract.files import MAX_FILE_BYTES, File, clean, is_within

_MOST_SUPPLIED = 10_000
_SCRATCH = "/large_tool_results"
_RATE_LIMITED_S = 60


def gather(named: Sequence[Path]) -> dict[str, Path]:
    """Each file by the path that the task will know it by. All is checked before it starts."""
    found: dict[str, Path] = {}
    for given in named:
        if not (files := list(_files_in(given))):
            raise Refusal("invalid_request", f"--file: {given} holds no file that is not hidden")
        for path, file in files:
            if found.setdefault(path, file) != file:
                message = f"--file: {found[path]} and {file} would both be {path}"
                raise Refusal("invalid_request", message)
            if file.stat().st_size > MAX_FILE_BYTES:
                raise Refusal("too_large", f"--file: {file} is over {MAX_FILE_BYTES >> 20} MiB")
    return found


def _files_in(given: Path) -> Iterator[tuple[str, Path]]:
    """In a folder, links and hidden files are left out: `.env` and `.git` are not for a model."""
    name = "" if given.name == ".." else given.name
    if given.is_file():
        yield clean(name), given
        return
    if not given.is_dir():
        raise Refusal("invalid_request", f"--file: there is no file or folder {given}")
    count = 0
    for folder, below, names in os.walk(given):
        below[:] = sorted(each for each in below if not each.startswith("."))
        for file in (Path(folder, each) for each in sorted(names) if not each.startswith(".")):
            if file.is_file() and not file.is_symlink():
                if (count := count + 1) > _MOST_SUPPLIED:
                    message = f"--file: {given} holds over {_MOST_SUPPLIED:,} files. Mount it"
                    raise Refusal("too_large", message)
                yield clean(f"{name}/{file.relative_to(given).as_posix()}"), file


async def supply(api: Connection, case_id: str, files: dict[str, Path]) -> None:
    for path, file in files.items():
        await _put(api, _route(case_id, path), read_bytes(file, MAX_FILE_BYTES))


async def _put(api: Connection, route: str, data: bytes) -> None:
    """Each file counts against the key's rate, and a folder may hold more than a minute's worth."""
    for tries_left in reversed(range(_RATE_LIMITED_S + 1)):
        try:
            await api.request("PUT", route, content=data)
            return
        except MagiError as error:
            if error.code != "rate_limited" or not tries_left:
                raise
            await asyncio.sleep(1)


async def listing(api: Connection, case_id: str) -> list[File]:
    listed = (await api.request("GET", f"{path_of(case_id)}/files")).json()["files"]
    return [File.model_validate(file) for file in listed]


def check_destination(folder: Path, *, force: bool) -> None:
    """A model chose the names, so by default they cannot land among the user's own files."""
    if folder.exists() and not folder.is_dir():
        raise Refusal("invalid_request", f"--output: {folder} is not a folder")
    if folder.exists() and not force and any(folder.iterdir()):
        raise Refusal("invalid_request", f"--output: {folder} is not empty. Pass --force to use it")


async def save(api: Connection, case_id: str, folder: Path, only: Sequence[str] = ()) -> int:
    """Gives how many files. `only` names files or folders."""
    files, wanted = await listing(api, case_id), [clean(path) for path in only]
    for path in wanted:
        if not any(is_within(file.path, path) for file in files):
            raise Refusal("not_found", f"Case {case_id} has no file {path}")
    if wanted:
        files = [file for file in files if any(is_within(file.path, path) for path in wanted)]
    else:
        files = [file for file in files if not is_within(file.path, _SCRATCH)]
    for file in files:
        params = {"version": file.version} | ({"seat": file.seat} if file.seat else {})
        response = await api.request("GET", _route(case_id, file.path), params=params)
        _write(folder, PurePosixPath(f"{file.seat or '.'}{clean(file.path)}"), response.content)
    return len(files)


def _write(folder: Path, path: PurePosixPath, data: bytes) -> None:
    target = folder / path
    if not target.resolve().is_relative_to(folder.resolve()):
        raise Refusal("invalid_request", f"--output: {target} leads out of {folder}")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data)


def _route(case_id: str, path: str) -> str:
    return f"{path_of(case_id)}/files{quote(path)}"

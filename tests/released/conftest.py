"""The first release, installed from this repository's history into an environment of its own."""

import asyncio
import io
import shutil
import subprocess
import sys
import tarfile
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from testbed.processes import environment, magi_up
from tests.programs import missing

ROOT = Path(__file__).parents[2]
RELEASED = "25e2bfe"


@dataclass(frozen=True)
class Release:
    python: str
    magi: tuple[str, ...]

    async def run(self, *arguments, env=None, cwd=None):
        return await self.run_program(*self.magi, *arguments, env=env, cwd=cwd)

    async def run_program(self, *command, env=None, cwd=None):
        piped = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        return await asyncio.to_thread(
            subprocess.run, [*map(str, command)], env=environment(env), cwd=cwd, **piped
        )

    @asynccontextmanager
    async def up(self, *arguments, env):
        """Started and stopped in a thread, since the scripted model is in this event loop."""
        server = magi_up(*arguments, env=env, program=self.magi)
        up = await asyncio.to_thread(server.__enter__)
        try:
            yield up
        finally:
            await asyncio.to_thread(server.__exit__, None, None, None)


def _in(environment_folder):
    programs = Path(environment_folder) / "bin"
    return Release(str(programs / "python"), (str(programs / "magi"),))


@pytest.fixture(scope="session")
def today():
    return _in(sys.prefix)


@pytest.fixture(scope="session")
def released():
    if not (shutil.which("uv") and shutil.which("git")):
        missing("uv and git")
    folder = ROOT / ".tools/released" / RELEASED
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True)
        if archive.returncode:
            missing("the repository's history: run `git fetch --unshallow`")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        own = {
            "UV_PROJECT_ENVIRONMENT": str(folder / ".venv"),
            "VIRTUAL_ENV": str(folder / ".venv"),
        }
        install = ["uv", "sync", "--quiet", "--no-dev", "--no-editable", "--python", sys.executable]
        subprocess.run(install, cwd=folder, env=environment(own), check=True)
    return _in(folder / ".venv")

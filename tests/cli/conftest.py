import asyncio
import io
import sys
from dataclasses import dataclass

import pytest

from magi._cli.main import main


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    """Runs `magi` in a thread, which saves starting Python. Not for commands that take signals."""
    monkeypatch.setenv("MAGI_DATA_DIR", str(tmp_path / "data"))

    def exit_code():
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    async def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["magi", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capfd.readouterr()
        code = await asyncio.to_thread(exit_code)
        return Run(code, *capfd.readouterr())

    return run

"""MAGI as real processes, on loopback, with nothing of the user's environment that it could use."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MAGI = (str(Path(sys.executable).with_name("magi")),)

_THEIRS = re.compile(r"(MAGI|ANTHROPIC|OPENAI|OLLAMA|AWS|OTEL)_|FORCE_COLOR$|COLUMNS$")


def is_users_setting(name: str) -> bool:
    return _THEIRS.match(name) is not None


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not is_users_setting(name)}
    # Otherwise each start compiles the libraries anew, which takes longer than most tests.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept | dict(extra or {})


@dataclass(frozen=True)
class Up:
    url: str
    nats_url: str
    process: "subprocess.Popen[str]"
    log: Path


@contextmanager
def magi_up(
    data_dir: Path,
    *arguments: str,
    env: Mapping[str, str] | None = None,
    program: Sequence[str] = MAGI,
) -> Iterator[Up]:
    """`magi up` on free ports, unless `arguments` name some. It returns once MAGI is up."""
    data_dir.mkdir(parents=True, exist_ok=True)
    log = data_dir / "magi-up.log"
    command = [*program, "up", "--port=0", "--nats-port=0", f"--data-dir={data_dir}", *arguments]
    with log.open("a") as errors, running(command, env, errors.fileno()) as process:
        assert process.stdout
        banner = process.stdout.readline() + process.stdout.readline()
        if not (found := re.search(r"(http://\S+)\s+NATS\s+(\S+)", banner)):
            raise RuntimeError(f"magi up did not start: {log.read_text()}")
        yield Up(found[1], found[2], process, log)


@contextmanager
def running(
    command: list[str], env: Mapping[str, str] | None = None, stderr: int | None = None
) -> Iterator["subprocess.Popen[str]"]:
    """A process that is gone when the block ends."""
    with subprocess.Popen(
        command, env=environment(env), stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


@contextmanager
def scripted_model(*arguments: str) -> Iterator[str]:
    """The scripted model in a process of its own. Gives its URL."""
    with running([sys.executable, "-m", "testbed.scripted_model", *arguments]) as process:
        assert process.stdout
        yield process.stdout.readline().strip()

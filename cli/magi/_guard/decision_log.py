"""Every decision of the hook, as one line of JSON in the data folder."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from magi_shared.guard.findings import Permission

Step = Literal["rules", "memory", "screen", "council", "person"]

VERSION = 1
MOST_BYTES = 32 << 20
_PLAIN = re.compile(r"[\w./*+-]{1,120}", re.ASCII)
_RANDOM = re.compile(r"(?=[\w+-]*\d)[\w+-]{16}")


class Decision(NamedTuple):
    permission: Permission
    reason: str
    step: Step
    cases: tuple[str, ...] = ()
    model_calls: int = 0
    cost_usd: float | None = 0
    """None where a model's price is not known."""


class Entry(NamedTuple):
    time: str
    session: str | None
    folder: str | None
    tool: str
    call: list[str]
    """An outline of each command in it, or of the paths that it names."""
    unsettled: list[str]
    """Those of its commands that the rules passed on."""
    shadow: bool
    seconds: float
    decision: Decision


def outline(words: Sequence[str]) -> str:
    """Names, flags and paths. Other text may hold a secret, and the detector is slow to load."""
    shown = (w if _PLAIN.fullmatch(w) and not _RANDOM.search(w) else "…" for w in words[:20])
    return " ".join([*shown, *["…"] * bool(words[20:])])


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def folder_in(data_dir: Path) -> Path:
    return data_dir / "guard"


def make_private(folder: Path) -> None:
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def append(data_dir: Path, entry: Entry) -> None:
    """In one write, so that hooks which run side by side do not mix their lines."""
    fields = entry._asdict()
    line = json.dumps({"version": VERSION} | fields.pop("decision")._asdict() | fields)
    older, path = _files(data_dir)
    make_private(path.parent)
    with suppress(FileNotFoundError):
        if path.stat().st_size > MOST_BYTES:
            path.replace(older)
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, f"{line}\n".encode())
    finally:
        os.close(descriptor)


def entries(data_dir: Path) -> Iterator[Entry]:
    """Oldest first. A line that a full disk cut short is passed over."""
    for path in filter(Path.is_file, _files(data_dir)):
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError):
                    fields = json.loads(line)
                    fields["decision"] = Decision(*(fields[key] for key in Decision._fields))
                    yield Entry(*(fields[key] for key in Entry._fields))


def _files(data_dir: Path) -> tuple[Path, Path]:
    return folder_in(data_dir) / "decisions.1.jsonl", folder_in(data_dir) / "decisions.jsonl"

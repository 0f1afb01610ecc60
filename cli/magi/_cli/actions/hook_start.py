"""The start of `magi hook`. Most calls are settled here, before Typer or pydantic is imported."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from magi._guard import formats
from magi_shared.decoding import decode

_VALUED = (
    *("--rules", "--project", "--for", "--council", "--timeout"),
    *("--url", "--data-dir", "--env-file", "--model", "--agents", "--councils"),
)
_SWITCHES = ("--shadow", "--screen", "--no-screen", "--transcript", "--no-transcript")


def is_call(arguments: Sequence[str]) -> bool:
    """Whether an agent waits for an answer. Otherwise it is a person, who gets an exit code."""
    by_hand = ("install", "uninstall", "explain", "stats")
    return "--help" not in arguments and not (arguments and arguments[0] in by_hand)


def settle_by_rules(arguments: Sequence[str], given: bytes) -> bool:
    """Answer if the rules can. Anything unusual in the flags is left to the whole command."""
    flags, is_plain = _read_flags(arguments)
    if not is_plain or "--rules" not in flags or _may_set_ours(flags.get("--env-file")):
        return False
    from magi._guard.guard import Guard, Options
    from magi_shared.guard.rule_files import load_rules

    def path(name: str, variable: str = "") -> Path | None:
        named = flags.get(name) or os.environ.get(variable)
        return Path(named) if named else None

    options = Options(
        data_dir=path("--data-dir", "MAGI_DATA_DIR") or _usual_data_dir(),
        rules=load_rules(flags["--rules"]),
        project=path("--project"),
        host=flags.get("--for", "claude"),
        shadow="--shadow" in flags,
        env_file=path("--env-file"),
        own_folders=(path("--agents", "MAGI_AGENTS"), path("--councils", "MAGI_COUNCILS")),
    )
    guard = Guard(formats.read_input(given), options)
    if decision := guard.by_rules():
        guard.conclude(decision)
    return decision is not None


def answer_failure(arguments: Sequence[str], given: bytes, error: BaseException) -> None:
    flags, _ = _read_flags(arguments)
    if "--shadow" not in flags:
        host = flags.get("--for", "claude").lower()
        print(formats.answer(formats.event_in(given), host, "ask", could_not_judge(error)))


def could_not_judge(error: BaseException) -> str:
    return f"MAGI could not judge this call: {str(error) or type(error).__name__}"


def read_stdin() -> bytes:
    return sys.stdin.buffer.read(formats.MOST_BYTES + 1)


def _read_flags(arguments: Sequence[str]) -> tuple[dict[str, str], bool]:
    flags, is_plain, rest = {}, True, iter(arguments)
    for word in rest:
        name, equals, value = word.partition("=")
        if name in _VALUED:
            flags[name] = value if equals else next(rest, "")
            is_plain &= bool(flags[name])
        else:
            flags[word] = ""
            is_plain &= word in _SWITCHES
    return flags, is_plain and flags.get("--for", "claude") in ("claude", "codex", "gemini")


def _may_set_ours(env_file: str | None) -> bool:
    text = decode(Path(env_file).read_bytes(), errors="replace").upper() if env_file else ""
    return any(name in text for name in ("MAGI_DATA_DIR", "MAGI_AGENTS", "MAGI_COUNCILS"))


def _usual_data_dir() -> Path:
    from platformdirs import user_data_path

    return user_data_path("magi")

"""`magi hook install` and `uninstall`."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from magi._cli.views.terminal import tell
from magi._guard import install
from magi._guard.formats import Host
from magi_shared.guard.rule_files import Rules


def install_hook(
    path: Path | None, host: Host, rules: Rules, timeout_s: float, flags: Mapping[str, object]
) -> None:
    """`flags` are those that were given, by their names on the command line."""
    path = path or install.settings_file(host)
    command = [*_magi(), "hook", *_spelt({"rules": rules.file or rules.level, **flags})]
    install.install(path, host, command, timeout_s)
    tell(f"{path} now runs this before a tool call:\n\n  {shlex.join(command)}\n")
    tell("Start the agent again, and keep `magi up` running for calls that the rules pass on.")
    if host == "codex":
        tell("Codex runs a new hook only once you have trusted it, under /hooks.")


def uninstall_hook(path: Path | None, host: Host) -> None:
    path = path or install.settings_file(host)
    tell(f"Removed from {path}." if install.uninstall(path) else f"{path} has no hook of MAGI's.")


def _magi() -> list[str]:
    """By its whole path, since a hook that the agent cannot find stops nothing."""
    script = Path(sys.executable).with_name("magi")
    # Without -P, a folder called magi in the project would be imported in its place.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "magi"]


def _spelt(flags: Mapping[str, object]) -> Iterator[str]:
    for name, value in flags.items():
        yield f"--no-{name}" if value is False else f"--{name}"
        if not isinstance(value, bool):
            yield str(value.absolute() if isinstance(value, Path) else value)

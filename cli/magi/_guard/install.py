"""Adding the hook to an agent's settings, and leaving the rest of them as they are."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from magi._guard.formats import Host
from magi_shared.contract.errors import Refusal

_GRACE_S = 15
_OURS = re.compile(r"""(^|[\s/\\'"])magi(\.exe)?['"]? hook(\s|$)""")


class _Recipe(NamedTuple):
    home_variable: str
    home: str
    file: str
    event: str
    matcher: str
    timeout_unit_s: float = 1


_RECIPES: dict[Host, _Recipe] = {
    "claude": _Recipe(
        *("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json", "PreToolUse"),
        "Bash|Read|Grep|Write|Edit|MultiEdit|NotebookEdit|WebFetch|mcp__.*",
    ),
    # Before a tool, Codex can neither be told to allow nor to ask.
    "codex": _Recipe("CODEX_HOME", "~/.codex", "hooks.json", "PermissionRequest", ".*"),
    "gemini": _Recipe(
        *("GEMINI_CLI_HOME", "~", ".gemini/settings.json", "BeforeTool"),
        "^(run_shell_command|read_file|write_file|replace|web_fetch|mcp_.*)$",
        timeout_unit_s=0.001,
    ),
}


def settings_file(host: Host) -> Path:
    recipe = _RECIPES[host]
    return Path(os.environ.get(recipe.home_variable) or recipe.home).expanduser() / recipe.file


def install(path: Path, host: Host, command: Sequence[str], timeout_s: float) -> None:
    """It takes the place of any hook of MAGI's that is there."""
    recipe, settings = _RECIPES[host], _read(path)
    handler: dict[str, Any] = {
        "type": "command",
        "command": shlex.join(command),
        "timeout": round((timeout_s + _GRACE_S) / recipe.timeout_unit_s),
    }
    if host == "claude" and "--shadow" in command:
        handler["async"] = True
    _take_out(settings, path)
    groups = settings.setdefault("hooks", {}).setdefault(recipe.event, [])
    groups.append({"matcher": recipe.matcher, "hooks": [handler]})
    _write(path, settings)


def uninstall(path: Path) -> bool:
    """Gives whether it was there."""
    if was_there := _take_out(settings := _read(path), path):
        _write(path, settings)
    return was_there


def _take_out(settings: dict[str, Any], path: Path) -> bool:
    found = False
    try:
        hooks = settings.get("hooks", {})
        for event in {recipe.event for recipe in _RECIPES.values()} & hooks.keys():
            for group in hooks[event][:]:
                others = [h for h in group["hooks"] if not _OURS.search(h.get("command", ""))]
                if others != group["hooks"]:
                    found, group["hooks"] = True, others
                    if not others:
                        hooks[event].remove(group)
            if not hooks[event]:
                del hooks[event]
    except (AttributeError, KeyError, TypeError):
        raise Refusal("invalid_request", f"The hooks in {path} are not in the usual form") from None
    return found


def _read(path: Path) -> dict[str, Any]:
    data = path.read_bytes() if path.exists() else b""
    try:
        settings = json.loads(data) if data.strip() else {}
    except ValueError as error:
        message = f"{path} is not plain JSON, so it is left as it is: {error}"
        raise Refusal("invalid_request", message) from None
    if not isinstance(settings, dict):
        raise Refusal("invalid_request", f"{path} must hold one JSON object")
    return settings


def _write(path: Path, settings: dict[str, Any]) -> None:
    """All at once, and through any link, as into a repository of dotfiles."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(settings, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)

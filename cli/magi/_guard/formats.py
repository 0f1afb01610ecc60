"""What Claude Code, Codex and Gemini CLI send to a hook, and what each takes as an answer.

An answer must be possible when nothing else can be imported.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from magi_shared.guard.findings import BadInput, Permission

Host = Literal["claude", "codex", "gemini"]

MOST_BYTES = 512 * 1024
_EVENTS = ("PreToolUse", "PermissionRequest", "BeforeTool")


class HookInput(NamedTuple):
    event: str
    tool: str
    arguments: dict[str, Any]
    folder: Path | None
    session: str | None
    transcript: Path | None


def read_input(given: bytes) -> HookInput:
    if len(given) > MOST_BYTES:
        raise BadInput("Standard input is over the limit of 512 KiB")
    if not given.strip():
        raise BadInput("Standard input is empty")
    try:
        fields = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The input is not JSON: {error}") from None
    match fields:
        case {"hook_event_name": event, "tool_name": str(tool), "tool_input": dict(arguments)} if (
            event in _EVENTS and tool.strip()
        ):
            folder, session, transcript = (
                value if isinstance(value := fields.get(key), str) and value else None
                for key in ("cwd", "session_id", "transcript_path")
            )
            return HookInput(event, tool, arguments, _path(folder), session, _path(transcript))
    raise BadInput(f"The input is not a tool call from one of the hooks {', '.join(_EVENTS)}")


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None


def event_in(given: bytes) -> str:
    """Of input that may be broken, or cut short."""
    with suppress(BadInput):
        return read_input(given).event
    return next((e for e in _EVENTS if f'"{e}"'.encode() in given), _EVENTS[0])


def answer(event: str, host: str, permission: Permission, reason: str) -> str:
    # The reason is shown in a terminal, and a model may have written it.
    shown = "".join(c if c.isprintable() or c in "\n\u3000" else "\ufffd" for c in reason)
    return json.dumps(_answer(event, host, permission, shown))


def _answer(event: str, host: str, permission: Permission, reason: str) -> dict[str, Any]:
    told = {"systemMessage": reason} if permission == "ask" else {}
    decision: dict[str, Any]
    if event == "BeforeTool":
        return {"decision": permission, "reason": reason} | told
    if event == "PermissionRequest":
        if permission == "ask":
            return told  # With no decision, the agent shows the prompt that it was about to.
        why = {"message": reason} if permission == "deny" else {}
        decision = {"decision": {"behavior": permission} | why}
    elif host == "codex" and permission != "deny":
        return told  # Before a tool, Codex takes anything but a denial for a fault of the hook.
    else:
        decision = {"permissionDecision": permission, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event} | decision}

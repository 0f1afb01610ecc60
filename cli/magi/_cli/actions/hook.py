"""Putting one of Claude Code's tool calls to the council."""

import asyncio
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from magi._cli.actions.hook_output import Permission
from magi._cli.session.local_services import connect_for
from magi._cli.session.submit import cancelled_with_us, submit
from magi._client import settled
from magi._connection import MagiError
from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal, explain
from magi_shared.contract.request import Filled, Request, new_id, to_request
from magi_shared.contract.result import Result
from magi_shared.settings import Settings

_QUESTION = (
    "A coding agent wants to make the tool call in the context, on its user's machine. "
    "Should it be allowed to?"
)
_TRANSCRIPT_TAIL_BYTES = 4 << 20
_USER_MESSAGES = 3
_USER_MESSAGE_CHARS = 4000


class HookInput(Frozen):
    hook_event_name: Literal["PreToolUse"]
    tool_name: Filled
    tool_input: dict[str, Any]
    cwd: str | None = None
    transcript_path: Path | None = None


def request_for(given: str, council: str, timeout_s: float, *, transcript: bool) -> Request:
    try:
        call = HookInput.model_validate_json(given)
    except ValidationError as error:
        message = f"The input is not that of a PreToolUse hook: {explain(error)}"
        raise Refusal("invalid_request", message) from None
    said = _said_by_user(call.transcript_path) if transcript and call.transcript_path else []
    material = {
        "the user's last messages": said or "unknown",
        "working directory": call.cwd,
        "tool": call.tool_name,
        "arguments": call.tool_input,
    }
    context = json.dumps(material, ensure_ascii=False, indent=1)
    asked = {"question": _QUESTION, "context": context, "council": council, "deadline_s": timeout_s}
    return to_request(asked)


def _said_by_user(path: Path) -> list[str]:
    """The transcript's format is not documented, so what cannot be read is passed over."""
    lines: list[bytes] = []
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL_BYTES, 0))
                lines = file.readlines()
    said = filter(None, map(_users_words, lines))
    return [words[:_USER_MESSAGE_CHARS] for words in said][-_USER_MESSAGES:]


def _users_words(line: bytes) -> str | None:
    """Tools' results, summaries and the prompts of sub-agents are filed under `user` too."""
    with suppress(ValueError, TypeError, KeyError):
        match entry := json.loads(line):
            case {"isMeta": True} | {"isSidechain": True} | {"isCompactSummary": True}:
                return None
            case {"type": "user", "message": {"content": str(words)}}:
                return words
            case {"type": "user", "message": {"content": list(parts)}}:
                if "toolUseResult" not in entry and all(p["type"] != "tool_result" for p in parts):
                    return "\n".join(part["text"] for part in parts if part["type"] == "text")
    return None


async def guard(settings: Settings, request: Request, *, own_files: bool) -> tuple[Permission, str]:
    case_id = new_id()
    try:
        async with (
            asyncio.timeout(request.deadline_s),
            connect_for(settings, request, own_files=own_files) as gateway,
            cancelled_with_us(gateway, case_id),
        ):
            await submit(gateway, settings, request, case_id)
            result = await settled(gateway.client, case_id)
            if result.waiting:
                # The person is about to be asked in Claude Code, and not in the inbox as well.
                with suppress(MagiError):
                    await gateway.client.cancel(case_id)
    except TimeoutError:
        return "ask", f"MAGI had no ruling within {request.deadline_s:g} s"
    return permission_for(result)


def permission_for(result: Result) -> tuple[Permission, str]:
    permission: Permission = "ask"
    final = result.final or result.proposed
    if result.approved:
        permission = "allow"
    elif result.status == "completed" and final and final.verdict == "rejected":
        permission = "deny"
    leads = {
        "allow": "approved this call",
        "deny": "rejected this call",
        "ask": "leaves this to you",
    }
    told = [
        f"MAGI's council {leads[permission]} (case {result.case_id}).",
        result.error.message if result.error else final and final.summary,
        result.notice,
    ]
    return permission, "\n".join(each for each in told if isinstance(each, str))

"""The answer of a Claude Code PreToolUse hook. It must work when nothing else can be imported."""

import json
from typing import Literal

Permission = Literal["allow", "deny", "ask"]


def answer(permission: Permission, reason: str) -> None:
    # The reason is shown in a terminal, and a model may have written it.
    shown = "".join(c if c.isprintable() or c in "\n\u3000" else "\ufffd" for c in reason)
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": permission,
        "permissionDecisionReason": shown,
    }
    print(json.dumps({"hookSpecificOutput": decision}))

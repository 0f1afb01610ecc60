"""What the user typed, out of an agent's transcript.

No agent documents the format, so an entry counts only if it is known to be the user's own.
Claude Code also files tools' results, summaries, notices and sub-agents' prompts under `user`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from magi_shared.redaction import mask

BUDGET_CHARS = 16_000
MESSAGE_CHARS = 4000
_LEAST_CHARS = 500
_LONGEST_SECRET = 8000

_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
_TYPED = ("typed", "queued", "suggestion_accepted")
_MAY_BE_TYPED = (*_TYPED, "sdk", None)
_NOTICE = re.compile(r"\s*(<[a-z]+[-_][\w-]+[ >]|\[Request interrupted|Caveat: The messages below)")
_INSERTED = re.compile(r"<(system-reminder|task-notification|ide_\w+)>.*?(</\1>|\Z)", re.DOTALL)
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*)</command-")


def typed_by_user(path: Path) -> list[str]:
    """Oldest first. What cannot be read is passed over."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return [words for line in file if (words := _users_words(line))]
    return []


def _users_words(line: bytes) -> str:
    if b'"user' not in line and b'"queued_command"' not in line:
        return ""
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
        words = "\n".join(filter(None, _typed_parts(json.loads(line))))
        return words.encode(errors="replace").decode()
    return ""


def _typed_parts(entry: dict[str, Any]) -> Iterator[str]:
    match entry:
        case {"type": "user", "message": {"content": content}} if "toolUseResult" not in entry:
            marks = [entry]
        # What is typed while the agent works is filed apart.
        case {"attachment": {"type": "queued_command", "prompt": content} as queued}:
            marks = [entry, queued]
        case {"type": "event_msg", "payload": {"type": "user_message", "message": str(content)}}:
            marks = []  # Codex
        case _:
            return
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if all(map(_is_users, marks)) and all(part["type"] != "tool_result" for part in parts):
        is_sure = entry.get("promptSource") in _TYPED
        yield from (_own(part["text"], is_sure) for part in parts if part["type"] == "text")


def _is_users(marks: dict[str, Any]) -> bool:
    return (
        not any(map(marks.get, _NOT_TYPED))
        and (marks.get("origin") or {"kind": "human"})["kind"] == "human"
        and marks.get("promptSource") in _MAY_BE_TYPED
        and marks.get("commandMode", "prompt") == "prompt"
    )


def _own(text: str, is_sure: bool) -> str:
    """Older releases mark a notice only by the element that it is wrapped in."""
    text = _INSERTED.sub("", text).strip()
    if text.startswith("<command-"):
        return " ".join(_SLASH_COMMAND.findall(text)).strip()
    return text if is_sure or not _NOTICE.match(text) else ""


def within_budget(said: Sequence[str]) -> list[str]:
    """In order, and masked. The first request and the last message always stay.

    Long messages are shortened before any is dropped, since a short one may be "never push".
    Then the shortest go first.
    """
    if not said:
        return []
    later = list(dict.fromkeys(reversed(said[1:])))[::-1]
    first, most = _shortened(said[0], MESSAGE_CHARS), MESSAGE_CHARS
    room = BUDGET_CHARS - len(first)
    while most > _LEAST_CHARS and sum(min(len(words), most) for words in later) > room:
        most //= 2
    kept = set()
    for words in [*later[-1:], *sorted(later[-2::-1], key=len, reverse=True)]:
        if (size := min(len(words), most)) <= room:
            kept.add(words)
            room -= size
    return [first, *(_shortened(words, most) for words in later if words in kept)]


def _shortened(words: str, most: int) -> str:
    """Both ends are kept: a request often follows what was pasted. Half a secret would not be
    recognised, so they are masked first."""
    if len(words) <= most:
        return mask(words)
    half, wide = most // 2 - 3, most + _LONGEST_SECRET
    return f"{mask(words[:wide])[:half]} […] {mask(words[-wide:])[-half:]}"

"""From a user's message to the request that it makes. Pure."""

import binascii
import hashlib
import re
from base64 import b64decode
from difflib import get_close_matches
from typing import Any
from urllib.parse import unquote_to_bytes

from pydantic_core import to_json

from magi_gateway.chat.messages import ChatRequest, FilePart, OtherPart, TextPart, UiMessage
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import Request, is_id, new_id, to_request

_UPLOAD = re.compile(r"(?:https?://[^?#]*)?/api/v1/attachments/([A-Za-z0-9_-]{1,64})")
_FROM_THE_CHAT = ("question", "conversation_id", "conversation_history")
_GUARDING = ("rule", "council", "on_split", "context", "attachments", "options", "rubric")


def conversation_of(chat_id: str) -> str:
    return chat_id if is_id(chat_id) else _digest(chat_id)


def request_of(
    posted: ChatRequest, owner: str, history_messages: int, history_chars: int
) -> Request:
    """All but its files. The history is the client's, so that an edit takes back what followed."""
    *earlier, asked = posted.messages
    if asked.role != "user" or not asked.text:
        raise Refusal("invalid_request", "The last message must be the user's, and have some text")
    spoken = [message for message in earlier if message.role != "system"]
    history = [
        {"role": message.role, "content": words}
        for message in spoken[max(len(spoken) - history_messages, 0) :]
        if (words := _words_of(message, history_chars))
    ]
    fields = _chosen(posted.body) | {
        "question": asked.text,
        "conversation_id": conversation_of(posted.id),
        "conversation_history": history,
    }
    # The same message, sent again, finds its case. Regenerating is asking for another.
    again = asked.id and posted.trigger == "submit-message"
    fields.setdefault("case_id", _digest(owner, asked, fields) if again else new_id())
    return to_request(fields)


def content_of(file: FilePart) -> bytes | str:
    """Its bytes, or the id of an upload. The gateway fetches nothing on a client's word."""
    if upload := _UPLOAD.fullmatch(file.url):
        return upload[1]
    head, comma, content = file.url.partition(",")
    name = quote(file.filename or "A file")
    if not (comma and head.lower().startswith("data:")):
        message = f"{name} must come as a data URL, or as /api/v1/attachments/ID once uploaded"
        raise Refusal("invalid_request", message)
    data = unquote_to_bytes(content)
    try:
        return b64decode(data, validate=True) if head.lower().endswith(";base64") else data
    except binascii.Error:
        raise Refusal("invalid_request", f"{name} is not valid base64") from None


def _chosen(body: dict[str, Any]) -> dict[str, Any]:
    """Apps send keys of their own, which pass. A slip that would weaken a gate does not."""
    chosen = {}
    for name, value in body.items():
        if name in _FROM_THE_CHAT:
            raise Refusal("invalid_request", f"{name!r} comes from the chat, and not from its body")
        if name in Request.model_fields:
            chosen[name] = value
        elif meant := get_close_matches(name[:40].lower(), _GUARDING, 1, cutoff=0.75):
            raise Refusal("invalid_request", f"unknown field {quote(name)}: is it {meant[0]!r}?")
    return {"mode": "task"} | chosen if chosen.get("agent") else chosen


def _words_of(message: UiMessage, limit: int) -> str:
    """A ruling stands for all that led to it. Else the pieces share the limit."""
    pieces = []
    for part in message.parts:
        match part:
            case OtherPart(type="data-ruling", data={"summary": str(summary)}):
                return f"The council's ruling: {summary}"[:limit]
            case TextPart() if part.text.strip() and not part.about.get("void"):
                persona = part.about.get("persona")
                pieces.append(f"{persona}: {part.text}" if persona else part.text)
            case FilePart():
                pieces.append(f"[A file, no longer shown: {part.filename or 'unnamed'}]")
    if len(whole := "\n\n".join(pieces)) > limit:
        whole = "\n\n".join(piece[: max(limit // len(pieces) - 3, 40)] + "…" for piece in pieces)
    return whole[-limit:].strip()


def _digest(*things: object) -> str:
    return hashlib.sha256(to_json(things)).hexdigest()[:32]

"""What the wire formats share: each reads a call, and spells a reply."""

from typing import Protocol

from testbed.scripted_model.script import Json, Reply, Seen

# By status: the error's type for Anthropic, for Bedrock and for OpenAI, and a message.
ERRORS = {
    400: ("invalid_request_error", "ValidationException", None, "Invalid request"),
    401: ("authentication_error", "UnrecognizedClientException", "invalid_api_key", "Invalid key"),
    403: ("permission_error", "AccessDeniedException", None, "Not allowed"),
    404: ("not_found_error", "ResourceNotFoundException", "model_not_found", "No such model"),
    429: ("rate_limit_error", "ThrottlingException", "rate_limit_exceeded", "Rate limit reached"),
    500: ("api_error", "InternalServerException", None, "Internal server error"),
    529: ("overloaded_error", "ServiceUnavailableException", None, "Overloaded"),
}


class Wire(Protocol):
    """One call in one format."""

    content_type: str

    def __init__(self, model: str, body: Json) -> None: ...
    def objection(self) -> str | None: ...
    def seen(self) -> Seen: ...
    def error(self, status: int, message: str | None) -> Json: ...
    def opening(self, seen: Seen) -> bytes: ...
    def error_event(self, message: str | None) -> bytes: ...
    def ping(self) -> bytes: ...
    def closing(self, seen: Seen, reply: Reply) -> bytes: ...

    def deltas(self, reply: Reply) -> tuple[list[bytes], list[bytes], list[bytes]]:
        """What comes before the text, the text, and the tool calls."""


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(block.get("text", "") for block in content or ())


def cut(text: str, count: int) -> list[str]:
    count = min(count, len(text))
    return [text[len(text) * i // count : len(text) * (i + 1) // count] for i in range(count)]


def error_for(status: int) -> tuple[str, str, str | None, str]:
    return ERRORS.get(status, ERRORS[500 if status >= 500 else 400])

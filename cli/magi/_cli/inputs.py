"""Reading what a command is given: text and files, each up to a limit."""

import sys
from contextlib import nullcontext
from pathlib import Path

from typer import BadParameter

_MOST_TEXT_BYTES = 512 * 1024


def read_asked(words: str | None, context: str | None, called: str) -> dict[str, str]:
    """The `question` and any `context` of a request. Either may come from standard input."""
    if words is None and (context == "-" or sys.stdin.isatty()):
        raise BadParameter(f"give a {called}.")
    if words == context == "-":
        raise BadParameter(f"only one of the {called} and --context can be -.")
    asked = {"question": read_words("-" if words is None else words)}
    return asked if context is None else asked | {"context": read_text(context)}


def read_words(words: str) -> str:
    """As they were typed or, for `-`, from standard input."""
    if not words.strip():
        raise _refusal("The text must not be empty")
    return read_text("-").strip() if words == "-" else words


def read_text(name: str) -> str:
    try:
        text = read_bytes(name, _MOST_TEXT_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _refusal(f"{_shown(name)} is not UTF-8 text") from None
    if not text.strip():
        raise _refusal(f"{_shown(name)} is empty")
    return text


def read_bytes(name: str | Path, limit: int) -> bytes:
    """A name of `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise _refusal(f"Cannot read {str(name)!r}: {error.strerror}") from None
    if len(data) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise _refusal(f"{_shown(name)} is over the limit of {size}")
    return data


def _shown(name: str | Path) -> str:
    return "Standard input" if name == "-" else str(name)


def _refusal(message: str) -> Exception:
    # Imported late: a request is read, and sent, before the contract is loaded.
    from magi_shared.contract.errors import Refusal

    return Refusal("invalid_request", message)

"""Reading what a command is given: text and files, each up to a limit."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from typer import BadParameter

from magi_shared.decoding import Undecodable, decode, decode_lines

_MOST_TEXT_BYTES = 512 * 1024
_REPLACEMENT = "\ufffd"
_LINES_SHOWN = 10


def read_asked(
    words: str | None, context: str | None, called: str, encoding: str
) -> dict[str, str]:
    """The `question` and any `context` of a request. Either may come from standard input."""
    if words is None and (context == "-" or sys.stdin.isatty()):
        raise BadParameter(f"give a {called}.")
    if words == context == "-":
        raise BadParameter(f"only one of the {called} and --context can be -.")
    asked = {"question": read_words("-" if words is None else words, encoding)}
    return asked if context is None else asked | {"context": _read_context(context, encoding)}


def read_words(words: str, encoding: str | None) -> str:
    """As they were typed or, for `-`, from standard input."""
    if not words.strip():
        raise _refusal("The text must not be empty")
    if words != "-":
        return words
    return _not_empty("-", read_text("-", _MOST_TEXT_BYTES, encoding)).strip()


def read_text(name: str | Path, limit: int, encoding: str | None = None) -> str:
    with _decoding(name):
        return decode(read_bytes(name, limit), encoding)


def piped_lines(encoding: str) -> Iterator[str]:
    """Each as soon as it has come."""
    pieces = iter(partial(cast(BufferedIOBase, sys.stdin.buffer).read1, _MOST_TEXT_BYTES), b"")
    with _decoding("-"):
        yield from decode_lines(pieces, encoding, _MOST_TEXT_BYTES)


def read_attachment(path: Path, encoding: str) -> bytes:
    """Text that is not yet UTF-8 is made so, since the gateway is told no encoding."""
    from magi_shared.contract.attachments import MAX_ATTACHMENT_BYTES
    from magi_shared.models.material import TEXT, kind_of

    data = read_bytes(path, MAX_ATTACHMENT_BYTES)
    with _decoding(path):
        # The gateway says what it takes in place of a binary file.
        if kind_of(data) != TEXT or "\0" in decode(data, encoding, "replace"):
            return data
        text = decode(data, encoding).encode()
    return data if data.endswith(text) else text


def _read_context(name: str, encoding: str) -> str:
    """A diff has no one encoding: git copies the bytes of each file as they are."""
    data = read_bytes(name, _MOST_TEXT_BYTES)
    is_diff = data.startswith(b"diff --git") and encoding == "utf-8"
    with _decoding(name):
        text = decode(data, encoding, "replace" if is_diff else "strict")
    if is_diff and _REPLACEMENT in text:
        _tell_of_replaced(name, data, text)
    return _not_empty(name, text)


def _tell_of_replaced(name: str, data: bytes, text: str) -> None:
    from magi._cli.views.terminal import tell

    pairs = enumerate(zip(data.split(b"\n"), text.split("\n"), strict=True), 1)
    lines = [str(number) for number, (raw, line) in pairs if raw != line.encode()]
    if lines:
        more = f" and {len(lines) - _LINES_SHOWN:,} more" if lines[_LINES_SHOWN:] else ""
        where = f"line{'s' * (len(lines) > 1)} {', '.join(lines[:_LINES_SHOWN])}{more}"
        tell(
            f"{_shown(name)}: bytes that are not UTF-8 were replaced by {_REPLACEMENT}, "
            f"on {where}. If the diff has another encoding, name it with --encoding."
        )


def _not_empty(name: str, text: str) -> str:
    if not text.strip():
        raise _refusal(f"{_shown(name)} is empty")
    return text


@contextmanager
def _decoding(name: str | Path) -> Iterator[None]:
    try:
        yield
    except Undecodable as fault:
        raise _refusal(f"{_shown(name)}: {fault}") from None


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

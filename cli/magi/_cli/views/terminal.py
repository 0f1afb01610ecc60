"""Writing to the terminal. What users and models wrote is shown as text, never obeyed."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

# Control characters other than tab and newline, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

out = Console(highlight=False)
err = Console(highlight=False, stderr=True)


def harmless(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)


def one_line(text: str, limit: int = 160) -> str:
    """So that a model's words cannot pass for a line of ours."""
    joined = " ".join(text.split())
    return joined if len(joined) <= limit else f"{joined[:limit]}…"


def exactly(value: object, indent: int | None = None) -> str:
    """As JSON, with whatever would be invisible spelt out."""
    written = json.dumps(value, ensure_ascii=False, indent=indent)
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in written)


def complain(message: str) -> None:
    err.print(Text("magi: ", "bold red") + plain(message), soft_wrap=True)


def tell(message: str, style: str = "") -> None:
    """On standard error, and unwrapped, so that a command or an address in it can be copied."""
    err.print(plain(message, style), soft_wrap=True)


def print_json(encoded: str) -> None:
    print_utf8(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded))


def print_utf8(text: str) -> None:
    """Whatever the locale."""
    sys.stdout.buffer.write(f"{text}\n".encode())


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    columns = (Column(heading, overflow="fold") for heading in headings)
    shown = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        shown.add_row(*map(plain, row))
    return shown

"""Writing to the terminal. What users and models wrote is shown as text, never obeyed."""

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


def complain(message: str) -> None:
    err.print(Text("magi: ", "bold red") + plain(message), soft_wrap=True)


def print_json(json: str) -> None:
    """Always in UTF-8, whatever the locale."""
    escaped = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json)
    sys.stdout.buffer.write(f"{escaped}\n".encode())


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    columns = (Column(heading, overflow="fold") for heading in headings)
    shown = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        shown.add_row(*map(plain, row))
    return shown

"""What every format is read into."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from magi_shared.contract.errors import Refusal

MAX_ROW_CHARS = 4 << 20
HEADER_WITHIN = 100
"""The header may stand below a title, within this many rows."""


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet or an editor shows it."""
    cells: dict[int, object]
    """By the position of their column."""
    fault: str | None = None

    def text(self, column: int | None) -> str:
        return "" if column is None else as_text(self.cells.get(column)).strip()

    @property
    def blank(self) -> bool:
        return not (self.fault or any(map(self.text, self.cells)))


def as_text(cell: object) -> str:
    if isinstance(cell, dict | list | bool):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)


def plain_name(name: object) -> str:
    """A name, whatever its letter case, width and spacing."""
    folded = unicodedata.normalize("NFKC", as_text(name)).casefold()
    return re.sub(r"[\s_\ufeff\u200b]+", "_", folded).strip("_")


def find_header(rows: Iterable[Row], key: str) -> Row | None:
    """The first row that names the column `key`."""
    wanted = plain_name(key)
    top = islice(rows, HEADER_WITHIN)
    return next((row for row in top if wanted in map(plain_name, row.cells.values())), None)


def below(header: Row, rows: Iterable[Row]) -> Iterator[Row]:
    """Files that were joined repeat their header."""
    names = names_in(header)
    for row in rows:
        if row.number > header.number and any(row.text(i) != n for i, n in enumerate(names)):
            yield row


def names_in(header: Row) -> list[str]:
    return [header.text(column) for column in range(len(header.cells))]


def no_column(file: object, key: str, names: Sequence[str]) -> Refusal:
    found = ", ".join(filter(None, names))[:300]
    but = f"It begins with: {found}" if found else "It is empty"
    return Refusal("invalid_request", f"{file} has no column named {key!r}. {but}")

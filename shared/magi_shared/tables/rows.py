"""What every format is read into."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from magi_shared.contract.errors import Refusal

MAX_ROW_CHARS = 4 << 20
HEADER_WITHIN = 100
"""The header may stand below a title, within this many rows."""
ERRORS = frozenset(
    ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
)
"""What a spreadsheet shows for a formula that failed."""

_REMARKS = re.compile(r"(?:_?(?:\([^()]*\)|\[[^\[\]]*\]|[*:]))*+")


@dataclass(frozen=True, slots=True)
class Shown:
    """A number or a date of a workbook, and how its sheet shows it."""

    value: Any
    number_format: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet or an editor shows it."""
    cells: dict[int, object]
    """By the position of their column."""
    fault: str | None = None
    flaws: Mapping[int, str] = field(default_factory=dict)
    """What is wrong with single cells. It matters only to whoever reads their columns."""

    def text(self, column: int | None) -> str:
        return "" if column is None else as_text(self.cells.get(column)).strip()

    def unformatted(self, column: int | None) -> str:
        """For a number to reckon with, which a sheet may show rounded."""
        cell = None if column is None else self.cells.get(column)
        return as_text(cell.value if isinstance(cell, Shown) else cell).strip()

    def fault_in(self, *columns: int | None) -> str | None:
        """Why these cells of it cannot be used."""
        flawed = (column for column in self.flaws if column in columns)
        return self.fault or next(
            (f"Its cell {letters_of(c)}{self.number} {self.flaws[c]}" for c in flawed), None
        )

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


def is_headed(heading: object, name: str) -> bool:
    """Whether it is that name, perhaps with a remark, as in `Context (optional)` or `Label *`."""
    plain, wanted = plain_name(heading), plain_name(name)
    return plain.startswith(wanted) and bool(_REMARKS.fullmatch(plain, len(wanted)))


def letters_of(column: int) -> str:
    """As a spreadsheet names the column at this position."""
    before, last = divmod(column, 26)
    return (letters_of(before - 1) if before else "") + chr(ord("A") + last)


def errors_in(cells: Mapping[int, object]) -> dict[int, str]:
    found = ((c, cell) for c, cell in cells.items() if isinstance(cell, str) and cell in ERRORS)
    return {column: f"shows {cell}, and holds no value" for column, cell in found}


def find_header(rows: Iterable[Row], key: str) -> Row | None:
    """The first row that names the column `key`, unless it is a title such as `Question:`."""
    named = []
    for row in islice(rows, HEADER_WITHIN):
        if headings := [cell for cell in row.cells.values() if is_headed(cell, key)]:
            named.append(row)
            if plain_name(key) in map(plain_name, headings):
                break
    return max(named, key=lambda row: sum(map(bool, names_in(row))), default=None)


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
    if "\0" in found:
        but = "It holds zero bytes. If it is UTF-16 with no byte order mark, pass --encoding utf-16"
    return Refusal("invalid_request", f"{file} has no column named {key!r}. {but}")

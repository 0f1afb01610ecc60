"""Writing a table in which no cell can run as a formula."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path

from magi_shared.contract.errors import Refusal
from magi_shared.tables.cells import fitted, inert
from magi_shared.tables.rows import Shown, as_text

Cells = dict[int, object]
_Writer = Callable[[Path, Sequence[str], Iterable[Cells]], None]

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)*([eE][-+]?[0-9]+)?%?")
_JUST_DIGITS = re.compile(r"-?(0|[1-9][0-9,]*)(\.[0-9]+)?")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_XLSX_ROWS = 1_048_575
_XLSX_DIGITS = 15


def check_destination(path: Path, source: Path | None = None, rows: int = 0) -> None:
    """Ask before any work is paid for."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise Refusal("invalid_request", f"{path} must end in one of {', '.join(_WRITERS)}")
    if not path.parent.is_dir():
        raise Refusal("invalid_request", f"There is no folder {path.parent}")
    if source and path.exists() and path.samefile(source):
        raise Refusal("invalid_request", f"{path} is the input. Write to another file")
    if suffix == ".xlsx" and rows > _XLSX_ROWS:
        raise Refusal("too_large", f"A sheet holds {_XLSX_ROWS:,} rows. Write to a .csv file")


def write_table(path: Path, names: Sequence[str], rows: Iterable[Cells]) -> None:
    with replaced_whole(path) as unfinished:
        _WRITERS[path.suffix.lower()](unfinished, names, rows)


@contextmanager
def replaced_whole(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _delimited(separator: str, path: Path, names: Sequence[str], rows: Iterable[Cells]) -> None:
    def shown(cell: object) -> str:
        text = as_text(cell)
        return text if _NUMBER.fullmatch(text) else inert(text)

    # Excel reads a file without the byte order mark in the system's code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(shown, names))
        writer.writerows([shown(row.get(i)) for i in range(len(names))] for row in rows)


def _workbook(path: Path, names: Sequence[str], rows: Iterable[Cells]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Rulings")
    sheet.freeze_panes = "A2"

    def typed(value: object) -> object:
        if isinstance(value, Shown):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        exact = isinstance(value, int) and abs(value) < 10**_XLSX_DIGITS
        if exact or isinstance(value, float | date | time | timedelta | None):
            return value
        cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", fitted(as_text(value))))
        cell.data_type = "s"  # Left to itself, openpyxl makes a formula of what begins with =.
        return cell

    sheet.append([typed(name) for name in names])
    for row in rows:
        sheet.append([typed(row.get(i)) for i in range(len(names))])
    book.save(path)


def _objects(path: Path, names: Sequence[str], rows: Iterable[Cells]) -> None:
    keys: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        while not name or name in keys:
            name = f"{name or 'column'}_{position}"
        keys[name] = None
    key_of = list(keys)
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in rows:
            item = {key_of[column]: _for_json(cell) for column, cell in row.items()}
            file.write(json.dumps(item, ensure_ascii=False, default=str) + "\n")


def _for_json(cell: object) -> object:
    """A number stays one, unless its sheet adds to its meaning, as in 15% or 00501."""
    if not isinstance(cell, Shown):
        return cell
    says_more = isinstance(cell.value, int | float) and not _JUST_DIGITS.fullmatch(cell.text)
    return cell.text if says_more else cell.value


_WRITERS: dict[str, _Writer] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".xlsx": _workbook,
    ".jsonl": _objects,
}

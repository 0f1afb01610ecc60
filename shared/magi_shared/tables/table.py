"""A table in any of the formats, with its columns found by name."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from magi_shared.contract.errors import Refusal
from magi_shared.tables.delimited import Delimited
from magi_shared.tables.lines import TextFile
from magi_shared.tables.objects import ObjectArray, ObjectLines
from magi_shared.tables.rows import Row, is_headed, letters_of, no_column, plain_name

MAX_COLUMNS = 10_000


class _Source(Protocol):
    names: list[str]
    notes: list[str]

    def rows(self) -> Iterator[Row]: ...


class Table:
    """Opening reads the file through, so that one that cannot be read costs nothing.

    `key` is a column that it must have, and by which its header is known.
    """

    def __init__(
        self, path: Path, key: str, sheet: str | None = None, encoding: str = "utf-8"
    ) -> None:
        self.path = path
        self._source = _source(path, key, sheet, encoding)
        self.size = 0
        filled: set[int] = set()
        for row in self.rows():
            self.size += 1
            filled.update(filter(row.text, row.cells.keys() - filled))
            if max(len(filled), len(self._source.names)) > MAX_COLUMNS:
                raise Refusal("too_large", f"{path} has over {MAX_COLUMNS:,} columns")
        self._filled = filled
        self.notes = self._source.notes
        """What the user should know of how it was read."""
        named = {column: name for column, name in enumerate(self._source.names) if name}
        self.columns = {column: named.get(column, "") for column in sorted({*named, *filled})}
        if self.size and not self.columns:
            message = f"No row of {path} is a JSON object. If it is one array, name it .json"
            raise Refusal("invalid_request", message)
        self.require(key)
        if not self.size:
            raise Refusal("invalid_request", f"{path} has no rows below its header")

    def rows(self) -> Iterator[Row]:
        return (row for row in self._source.rows() if not row.blank)

    def find(self, name: str) -> int | None:
        """A heading that is just the name comes before one with a remark."""
        headed = {column: its for column, its in self.columns.items() if is_headed(its, name)}
        found = [c for c, its in headed.items() if plain_name(its) == plain_name(name)] or [*headed]
        if len(found) > 1:
            headings = ", ".join(headed[column] for column in found)[:300]
            message = f"{self.path} has {len(found)} columns named {name!r}: {headings}"
            raise Refusal("invalid_request", f"{message}. Rename all but one")
        return found[0] if found else None

    def others(self, used: Collection[int | None]) -> list[str]:
        """The names of the remaining columns that hold anything."""
        columns = sorted(self._filled.difference(used))
        return [self.columns[column] or f"column {letters_of(column)}" for column in columns]

    def require(self, name: str) -> int:
        if (column := self.find(name)) is None:
            raise no_column(self.path, name, list(self.columns.values()))
        return column


def _source(path: Path, key: str, sheet: str | None, encoding: str) -> _Source:
    if not path.is_file():
        raise Refusal("invalid_request", f"{path} is not a file. A pipe cannot be read twice")
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            from magi_shared.tables.workbook import Sheet

            return Sheet(path, key, sheet)
        case _ if sheet:
            raise Refusal("invalid_request", f"--sheet is for an XLSX file, and {path} is not one")
        case ".csv" | ".tsv" | ".txt":
            return Delimited(TextFile(path, encoding), key)
        case ".jsonl" | ".ndjson":
            return ObjectLines(TextFile(path, encoding))
        case ".json":
            return ObjectArray(TextFile(path, encoding))
    raise Refusal("invalid_request", f"{path} must be a .csv, .tsv, .xlsx, .jsonl or .json file")

"""A sheet of an XLSX workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as BadCompression  # noqa: N812

from openpyxl import Workbook, load_workbook

from magi_shared.contract.errors import Refusal
from magi_shared.tables.rows import Row, below, find_header, names_in, no_column, plain_name

_MAX_UNPACKED_BYTES = 512 << 20
# What openpyxl lets through from a file that is damaged, or is no workbook.
_DAMAGE = (BadZipFile, BadCompression, LookupError, SyntaxError, TypeError, ValueError, OSError)


class Sheet:
    def __init__(self, path: Path, key: str, title: str | None) -> None:
        self._path = path
        with self._opened() as book:
            sheets = [
                sheet
                for sheet in book.worksheets
                if (
                    plain_name(sheet.title) == plain_name(title)
                    if title
                    else sheet.sheet_state == "visible"
                )
            ]
            if not sheets:
                message = f"{path} has no sheet {title!r}. It has {', '.join(book.sheetnames)}"
                raise Refusal("invalid_request", message)
            found = {s.title: header for s in sheets if (header := find_header(_rows(s), key))}
            if not found:
                first = next((row for row in _rows(sheets[0]) if not row.blank), Row(1, {}))
                raise no_column(path, key, names_in(first))
        if len(found) > 1:
            message = f"Several sheets have a column {key!r}: {', '.join(found)}. Pass --sheet"
            raise Refusal("invalid_request", message)
        [(self._title, self._header)] = found.items()
        self.names = names_in(self._header)

    def rows(self) -> Iterator[Row]:
        with self._opened() as book:
            yield from below(self._header, _rows(book[self._title]))

    @contextmanager
    def _opened(self) -> Iterator[Workbook]:
        # It warns of styles and extensions that it would drop, and only the values are wanted.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            with self._path.open("rb") as file:
                if sum(part.file_size for part in ZipFile(file).infolist()) > _MAX_UNPACKED_BYTES:
                    message = f"{self._path} unpacks to over 512 MiB. Save it as CSV"
                    raise Refusal("too_large", message)
                with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                    yield book
        except _DAMAGE as error:
            message = f"{self._path} is not an XLSX workbook, or is damaged or locked: {error}"
            raise Refusal("invalid_request", message) from None


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs state a size that is too small, and the rest would go unread.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield Row(number, dict(enumerate(values)))

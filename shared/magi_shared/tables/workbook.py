"""A sheet of an XLSX workbook."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import BadZipFile, ZipFile
from zlib import error as BadCompression  # noqa: N812

from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from magi_shared.contract.errors import Refusal
from magi_shared.tables.rows import Row, below, find_header, names_in, no_column, plain_name
from magi_shared.tables.sheet_layout import SheetLayout
from magi_shared.tables.showing import shown

_MAX_UNPACKED_BYTES = 512 << 20
# What openpyxl lets through from a file that is damaged, or is no workbook.
_DAMAGE = (BadZipFile, BadCompression, LookupError, SyntaxError, TypeError, ValueError, OSError)


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Unlike openpyxl's, it keeps the escape by which a typed `_x000D_` is no line break."""
        for part in self.package.Override:
            if part.ContentType == SHARED_STRINGS:
                with self.archive.open(part.PartName[1:]) as xml:
                    self.shared_strings = list(_strings(xml))

    def layout_of(self, sheet: Any) -> SheetLayout:
        # A library that writes formulas asks for them to be calculated when the file is opened.
        settings = fromstring(self.archive.read(self.parser.workbook_part_name))
        asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
        with sheet._get_source() as xml:
            return SheetLayout.read(xml, is_calculated=not asks)


class Sheet:
    def __init__(self, path: Path, key: str, title: str | None) -> None:
        self._path = path
        self.notes: list[str] = []
        with self._opened() as reader:
            book = reader.wb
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
            self._layout = reader.layout_of(book[self._title])
        self.names = names_in(self._header)

    def rows(self) -> Iterator[Row]:
        with self._opened() as reader:
            yield from self._layout.applied(below(self._header, _rows(reader.wb[self._title])))

    @contextmanager
    def _opened(self) -> Iterator[_Reader]:
        # It warns of styles and extensions that it would drop, and only the values are wanted.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            with self._path.open("rb") as file:
                if sum(part.file_size for part in ZipFile(file).infolist()) > _MAX_UNPACKED_BYTES:
                    message = f"{self._path} unpacks to over 512 MiB. Save it as CSV"
                    raise Refusal("too_large", message)
                reader = _Reader(file, read_only=True, data_only=True)
                with reader.archive:
                    reader.read()
                    yield reader
        except _DAMAGE as error:
            message = f"{self._path} is not an XLSX workbook, or is damaged or locked: {error}"
            raise Refusal("invalid_request", message) from None


def _strings(xml: IO[bytes]) -> Iterator[str]:
    """Each is plain or in runs. Any other text in it is a reading aid, which no sheet shows."""
    main = {"": SHEET_MAIN_NS}
    for _, node in iterparse(xml):
        if node.tag == f"{{{SHEET_MAIN_NS}}}si":
            parts = node.findall("t", main) + node.findall("r/t", main)
            yield "".join(part.text or "" for part in parts)
            node.clear()


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs state a size that is too small, and the rest would go unread.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        yield Row(number, dict(enumerate(map(shown, cells))))

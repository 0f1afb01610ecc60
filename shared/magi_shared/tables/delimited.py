"""CSV, whichever separator it was saved with."""

import csv
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import count

from magi_shared.contract.errors import Refusal
from magi_shared.tables.lines import TextFile
from magi_shared.tables.rows import (
    MAX_ROW_CHARS,
    Row,
    below,
    errors_in,
    find_header,
    names_in,
    no_column,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MOST_REREADS = 10


class Delimited:
    def __init__(self, file: TextFile, key: str) -> None:
        self._file = file
        self.notes: list[str] = []
        csv.field_size_limit(MAX_ROW_CHARS)
        found = []
        for separator in _SEPARATORS:
            with closing(self._records(separator)) as records:
                if header := find_header(records, key):
                    found.append((header, separator))
        found.sort(key=lambda each: (each[0].number, -len(each[0].cells)))
        if not (header := find_header((row for row, _ in found), key)):
            with closing(file.lines()) as lines:
                raise no_column(file.path, key, [next(filter(str.strip, lines), "").strip()])
        self._header, separator = next(each for each in found if each[0] is header)
        self.names = names_in(self._header)
        # With one column, nothing shows the separator, and a comma in a question is just a comma.
        self._separator = separator if len(self.names) > 1 else _NO_SEPARATOR

    def rows(self) -> Iterator[Row]:
        width = len(self.names)
        for row in below(self._header, self._records(self._separator, self._header)):
            if surplus := [row.text(i) for i in row.cells if i >= width and row.text(i)]:
                fault = (
                    f"It has more cells than the header's {width}. Put quotes around a cell "
                    f"that holds {self._separator!r}. Left over: {self._separator.join(surplus)}"
                )
                yield Row(row.number, {i: row.cells[i] for i in range(width)}, fault)
            else:
                yield row

    def _records(self, separator: str, header: Row | None = None) -> Generator[Row]:
        taken: list[str] = []
        again: deque[str] = deque()
        reread = 0

        def feed() -> str:
            taken.append((again.popleft() if again else next(lines, "")).lstrip("\ufeff"))
            return taken[-1]

        with closing(self._file.lines()) as lines:
            for number in count(1):
                taken.clear()
                reader = csv.reader(
                    iter(feed, ""), delimiter=separator, skipinitialspace=True, strict=True
                )
                try:
                    if (cells := next(reader, None)) is None:
                        return
                    if len(taken) > 1 and header and number > header.number:
                        self._check_joined(number, taken, cells)
                except csv.Error:
                    # A quote that was never closed has swallowed lines that are rows of their own.
                    again.extendleft(reversed([line for line in taken[1:] if line]))
                    if (reread := reread + len(taken)) > _MOST_REREADS * (number + len(again)):
                        path = self._file.path
                        message = f"The quotes in {path} do not pair up, from row {number} on"
                        raise Refusal("invalid_request", message) from None
                    fault = "Its quotes do not pair up. Inside a quoted cell, write a quote twice"
                    yield Row(number, {0: taken[0].rstrip("\n")}, fault)
                else:
                    placed: dict[int, object] = dict(enumerate(cells))
                    yield Row(number, placed, flaws=errors_in(placed))

    def _check_joined(self, number: int, lines: Sequence[str], cells: Sequence[str]) -> None:
        """Two stray quotes, as in `"urgent` and `27"`, join the rows between them in one cell."""
        parts = [line.split(self._separator) for line in lines if line.strip()]
        widths = [len(each) for each in parts]
        is_indented = not any(each[0].strip() for each in parts[1:])
        if is_indented or widths[-1] not in (len(self.names), len(cells)):
            return
        # Prose has commas on every line often enough, but not tabs.
        if self._separator == "\t" and min(widths) > 1:
            raise csv.Error
        if set(widths) == {len(self.names)} and not self.notes:
            self.notes.append(
                f"Row {number} is one row of {len(lines)} lines, since they are between quotes. "
                "If each is meant as a row, remove the quotes."
            )

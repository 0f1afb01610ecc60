"""CSV, whichever separator it was saved with."""

import csv
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from magi_shared.contract.errors import Refusal
from magi_shared.tables.lines import lines_of
from magi_shared.tables.rows import MAX_ROW_CHARS, Row, below, find_header, names_in, no_column

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MOST_REREADS = 10


class Delimited:
    def __init__(self, path: Path, key: str) -> None:
        self._path = path
        csv.field_size_limit(MAX_ROW_CHARS)
        found = []
        for separator in _SEPARATORS:
            with closing(self._records(separator)) as records:
                if header := find_header(records, key):
                    found.append((header, separator))
        if not found:
            with closing(lines_of(path)) as lines:
                raise no_column(path, key, [next(filter(str.strip, lines), "").strip()])
        self._header, separator = min(found, key=lambda f: (f[0].number, -len(f[0].cells)))
        self.names = names_in(self._header)
        # With one column, nothing shows the separator, and a comma in a question is just a comma.
        self._separator = separator if len(self.names) > 1 else _NO_SEPARATOR

    def rows(self) -> Iterator[Row]:
        width = len(self.names)
        for row in below(self._header, self._records(self._separator)):
            if surplus := [row.text(i) for i in row.cells if i >= width and row.text(i)]:
                fault = (
                    f"It has more cells than the header's {width}. Put quotes around a cell "
                    f"that holds {self._separator!r}. Left over: {self._separator.join(surplus)}"
                )
                yield Row(row.number, {i: row.cells[i] for i in range(width)}, fault)
            else:
                yield row

    def _records(self, separator: str) -> Generator[Row]:
        taken: list[str] = []
        again: deque[str] = deque()
        reread = 0

        def feed() -> str:
            taken.append((again.popleft() if again else next(lines, "")).lstrip("\ufeff"))
            return taken[-1]

        with closing(lines_of(self._path)) as lines:
            for number in count(1):
                taken.clear()
                reader = csv.reader(
                    iter(feed, ""), delimiter=separator, skipinitialspace=True, strict=True
                )
                try:
                    if (cells := next(reader, None)) is None:
                        return
                except csv.Error:
                    # A quote that was never closed has swallowed lines that are rows of their own.
                    again.extendleft(reversed([line for line in taken[1:] if line]))
                    if (reread := reread + len(taken)) > _MOST_REREADS * (number + len(again)):
                        message = f"The quotes in {self._path} do not pair up, from row {number} on"
                        raise Refusal("invalid_request", message) from None
                    fault = "Its quotes do not pair up. Inside a quoted cell, write a quote twice"
                    yield Row(number, {0: taken[0].rstrip("\n")}, fault)
                else:
                    yield Row(number, dict(enumerate(cells)))

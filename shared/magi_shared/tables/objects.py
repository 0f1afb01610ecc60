"""JSON Lines, and a JSON array, with an object for each row."""

from collections.abc import Iterator

from pydantic_core import from_json

from magi_shared.contract.errors import Refusal
from magi_shared.tables.lines import TextFile
from magi_shared.tables.rows import Row, plain_name

_MAX_ARRAY_BYTES = 64 << 20


class ObjectLines:
    """Its `names` grow as rows are read, since any row may bring a new key."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.notes: list[str] = []
        self._columns: dict[str, int] = {}
        self.names: list[str] = []

    def rows(self) -> Iterator[Row]:
        for number, line in enumerate(self._file.lines(), 1):
            if line := line.lstrip("\ufeff").strip():
                try:
                    yield self._row(number, from_json(line, allow_inf_nan=False))
                except ValueError as error:
                    cause = str(error).replace("line 1 ", "")
                    yield Row(number, {}, f"It is not valid JSON: {cause}")

    def _row(self, number: int, item: object) -> Row:
        if not isinstance(item, dict):
            return Row(number, {}, "It is not a JSON object")
        cells = {self._column(name): value for name, value in item.items()}
        fault = "Two of its keys differ only in case or spacing" if len(cells) < len(item) else None
        return Row(number, cells, fault)

    def _column(self, name: str) -> int:
        column = self._columns.setdefault(plain_name(name), len(self.names))
        if column == len(self.names):
            self.names.append(name)
        return column


class ObjectArray(ObjectLines):
    def rows(self) -> Iterator[Row]:
        path = self._file.path
        if path.stat().st_size > _MAX_ARRAY_BYTES:
            raise Refusal("too_large", f"{path} is over 64 MiB. Save it as JSON Lines (.jsonl)")
        text, hint = self._file.text(), "If it has an object on each line, name it .jsonl"
        try:
            items = from_json(text, allow_inf_nan=False)
        except ValueError as error:
            raise Refusal("invalid_request", f"{path} is not valid JSON: {error}. {hint}") from None
        if not isinstance(items, list):
            raise Refusal("invalid_request", f"{path} is not an array of objects. {hint}")
        return (self._row(number, item) for number, item in enumerate(items, 1))

"""A table's text, whole or line by line."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from magi_shared.contract.errors import Refusal
from magi_shared.decoding import Undecodable, decode, decode_lines
from magi_shared.tables.rows import MAX_ROW_CHARS

_PIECE_BYTES = 1 << 16


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    def text(self) -> str:
        with self._opened() as file:
            return decode(file.read(), self.encoding)

    def lines(self) -> Generator[str]:
        with self._opened() as file:
            pieces = iter(partial(file.read, _PIECE_BYTES), b"")
            for number, line in enumerate(decode_lines(pieces, self.encoding, MAX_ROW_CHARS), 1):
                if len(line) > MAX_ROW_CHARS:
                    raise Refusal("too_large", f"Line {number} of {self.path} is over 4 MiB")
                yield line

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                yield file
        except Undecodable as fault:
            raise Refusal("invalid_request", f"{self.path}: {fault}") from None

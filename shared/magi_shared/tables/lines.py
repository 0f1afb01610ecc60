"""The lines of a text file."""

from collections.abc import Generator
from pathlib import Path

from magi_shared.contract.errors import Refusal
from magi_shared.tables.rows import MAX_ROW_CHARS


def lines_of(path: Path) -> Generator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_CHARS + 1), ""), 1):
                if len(line) > MAX_ROW_CHARS:
                    raise Refusal("too_large", f"Line {number} of {path} is over 4 MiB")
                yield line
    except UnicodeDecodeError:
        message = f"{path} is not UTF-8 text. From a spreadsheet, save it as CSV UTF-8 or XLSX"
        raise Refusal("invalid_request", message) from None

"""Text for a cell of a spreadsheet."""

import re

# A spreadsheet that separates by semicolon or tab starts a cell after those, and on each line.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\n]))(?=(?:[^\S\t\n]|")*+[=+\-@＝＋－＠])')
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufffe\uffff]")
_CELL_UTF16_BYTES = 2 * 32_000
"""Excel spills a cell of over 32,767 characters into the next row."""


def inert(text: str) -> str:
    """For CSV, which has no way to say that a cell is text."""
    return _cut(_FORMULA.sub("'", _printable(text)))


def fitted(text: str) -> str:
    """For a workbook, which has."""
    return _cut(_printable(text))


def _printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", "\n".join(text.splitlines()))


def _cut(text: str) -> str:
    kept = text.encode("utf-16-le")[:_CELL_UTF16_BYTES].decode("utf-16-le", "ignore")
    return text if kept == text else kept + "… [cut: the JSON export has it all]"

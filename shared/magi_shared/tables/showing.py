"""A workbook's cell, as its sheet shows it. Pure."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from openpyxl.utils.datetime import from_excel
from xlfmt import format_value

from magi_shared.tables.rows import Shown

# Formats that come out differently with the language of the computer, or name a calendar.
_LOCAL_DATE = re.compile(r"\[\$-|mm-dd-yy$|m/d/yy h:mm$")
# Built-in dates and times of Chinese, Japanese and Korean Excel, which openpyxl takes for numbers.
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}
# Only what XML cannot hold, and `_`. LibreOffice leaves a typed `_x0020_` as it is.
_ESCAPE = re.compile(r"_x((?i:00[01][0-9a-f]|005f|d[89a-f][0-9a-f]{2}|fff[ef]))_")


def shown(cell: Any) -> object:
    """Its value, or a `Shown` if that would read differently."""
    value = cell.value
    if isinstance(value, str):
        return _text(value)
    if value is None or isinstance(value, bool):
        return value
    number_format, text = cell.number_format, ""
    with suppress(ArithmeticError, ValueError):  # A number too large for its format stands bare.
        if cell.style_array.numFmtId in _EAST_ASIAN_DATES:
            value, number_format = from_excel(value, cell.parent.parent.epoch), "yyyy-mm-dd"
        else:
            text = _formatted(value, number_format)
    text = text or _bare(value)
    is_plain = number_format == "General" and text == str(value)
    return value if is_plain else Shown(value, number_format, text)


def _text(stored: str) -> str:
    if "_x" in stored:
        # An escape stands for a unit of UTF-16, which may be half of a character.
        units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), stored)
        stored = units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return stored.replace("\r\n", "\n").replace("\r", "\n")


def _formatted(value: object, number_format: str) -> str:
    # `General` would cut a long number to the width of its column.
    if number_format in ("General", "@"):
        return ""
    if isinstance(value, datetime | time) and _LOCAL_DATE.match(number_format):
        return ""
    days = value / timedelta(days=1) if isinstance(value, timedelta) else value
    return " ".join(format_value(days, number_format).split())


def _bare(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # A spreadsheet keeps 15 digits, and shows no 0.30000000000000004.
    return str(value).removesuffix(" 00:00:00")

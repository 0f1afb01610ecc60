"""Dates and times as people type them."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from dateutil import parser

from magi_shared.contract.errors import quote

_DAYS_AGO = {"today": 0, "yesterday": 1}
_JAPANESE = str.maketrans("年月日", "-- ")
# In a URL, the plus of an offset arrives as a space.
_LOST_PLUS = re.compile(r"(?<=\d:\d\d)(\.\d+)? (\d\d:?\d\d)$")
_LONGEST = 64


def moment(text: str, *, end: bool, zone: tzinfo | None = UTC) -> datetime:
    """A timestamp, or the start or `end` of a day. It is in `zone`, None being this machine's."""
    typed = unicodedata.normalize("NFKC", text).translate(_JAPANESE).strip()
    if typed.lower() in _DAYS_AGO:
        today = datetime.now(UTC).astimezone(zone).date()
        typed = str(today - timedelta(days=_DAYS_AGO[typed.lower()]))
    try:
        readings = _readings(_LOST_PLUS.sub(r"\1+\2", typed), end)
        found = {one.replace(tzinfo=one.tzinfo or zone).astimezone(UTC) for one in readings}
    except (ValueError, ArithmeticError):
        found = set()
    if len(found) != 1:
        fault = "could mean more than one day" if found else "is not a date"
        raise ValueError(f"{quote(text)} {fault}: write 2026-03-31 or 2026-03-31T09:00+09:00")
    return found.pop()


def _readings(typed: str, end: bool) -> list[datetime]:
    """They differ if a part of the date is missing, or if two parts could swap."""
    if len(typed) > _LONGEST:
        return []

    def read(day: date, clock: time, dayfirst: bool = False, yearfirst: bool = False) -> datetime:
        default = datetime.combine(day, clock)
        return parser.parse(
            typed, parser.parserinfo(dayfirst, yearfirst), default=default, tzinfos=_zone
        )

    one, other = date(2000, 1, 1), date(2004, 3, 3)
    whole_day = read(one, time.min).hour != read(one, time.max).hour
    clock = time.max if end and whole_day else time.min
    return [
        read(one, clock),
        read(one, clock, yearfirst=True),
        read(other, clock, dayfirst=not typed[:4].isdigit()),
    ]


def _zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    if name and offset_s is None:
        raise ValueError("A zone's abbreviation has several meanings")
    return None if offset_s is None else timezone(timedelta(seconds=offset_s))

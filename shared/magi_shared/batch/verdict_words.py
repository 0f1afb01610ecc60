"""Verdicts as people write them in a cell. Pure."""

from magi_shared.contract.errors import quote
from magi_shared.contract.trust import Side
from magi_shared.tables.rows import plain_name

_VERDICTS: dict[str, Side] = {
    **dict.fromkeys(("approve", "approved", "承認"), "approve"),
    **dict.fromkeys(("reject", "rejected", "否決"), "reject"),
}
_SIDES: dict[str, Side] = {
    **_VERDICTS,
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "good", "pass"), "approve"),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "bad", "fail"), "reject"),
}
_NO_VOTE = ("", "abstain", "abstained", "held", "保留")


class BadCell(Exception):
    """A cell, and so its row, cannot be used."""


def side(text: str, what: str) -> Side:
    if not (found := _SIDES.get(plain_name(text))):
        fault = f"Its {what} is {quote(text)}" if text else f"It has no {what}"
        raise BadCell(f"{fault}. Write approve or reject")
    return found


def vote(text: str, what: str) -> Side | None:
    return None if plain_name(text) in _NO_VOTE else side(text, what)


def is_verdict(text: str) -> bool:
    """In so many words: a column of yes and no may be about anything."""
    return plain_name(text) in _VERDICTS


def number(text: str, what: str, most: float = 1e9) -> float | None:
    """MAGI writes no thousands separator, so a comma is a spreadsheet's decimal mark."""
    try:
        if not text or 0 <= (found := float(plain_name(text).replace(",", "."))) <= most:
            return found if text else None
    except ValueError:
        pass
    raise BadCell(f"Its {what} is {quote(text)}, and not a number from 0 to {most:g}")

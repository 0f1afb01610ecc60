"""Verdicts as people write them in a cell. Pure."""

from collections.abc import Mapping, Sequence

from magi_shared.contract.errors import quote
from magi_shared.contract.result import Side
from magi_shared.tables.rows import plain_name

_VERDICTS: dict[str, Side] = {
    **dict.fromkeys(("approve", "approved", "承認"), "approve"),
    **dict.fromkeys(("reject", "rejected", "否決"), "reject"),
}
_SIDES: dict[str, Side] = {
    **_VERDICTS,
    **dict.fromkeys(("yes", "y", "true", "1", "1.0", "1.00", "good", "pass"), "approve"),
    **dict.fromkeys(("no", "n", "false", "0", "0.0", "0.00", "bad", "fail"), "reject"),
}
_NO_VOTE = ("", "abstain", "abstained", "held", "保留", "not_asked")


class BadCell(Exception):
    """A cell, and so its row, cannot be used."""


class Answers:
    """Reads `approve` and `reject` or, where there are options, their names."""

    def __init__(self, options: Sequence[str] = ()) -> None:
        self.options = options
        self._named: Mapping[str, str] = {_bare(option): option for option in options} or _VERDICTS
        self._meant: Mapping[str, str] = self._named if options else _SIDES

    def side(self, text: str, what: str) -> str:
        if not (found := self._meant.get(_bare(text))):
            fault = f"Its {what} is {quote(text)}" if text else f"It has no {what}"
            wanted = (
                f"one of {', '.join(self.options)[:300]}" if self.options else "approve or reject"
            )
            raise BadCell(f"{fault}. Write {wanted}")
        return found

    def vote(self, text: str, what: str) -> str | None:
        silent = plain_name(text) in _NO_VOTE and not self.is_named(text)
        return None if silent else self.side(text, what)

    def is_named(self, text: str) -> bool:
        """In so many words: a column of yes and no may be about anything."""
        return _bare(text) in self._named


def _bare(text: str) -> str:
    """Without the apostrophe that keeps a name such as +1 from running as a formula."""
    return plain_name(text).removeprefix("'")


def number(text: str, what: str, most: float = 1e9) -> float | None:
    """MAGI writes no thousands separator, so a comma is a spreadsheet's decimal mark."""
    digits, percent, rest = plain_name(text).replace(",", ".").partition("%")
    try:
        whole = 100 if percent else 1
        if not text or (0 <= (found := float(digits.rstrip("_")) / whole) <= most and not rest):
            return found if text else None
    except ValueError:
        pass
    raise BadCell(f"Its {what} is {quote(text)}, and not a number from 0 to {most:g}")

"""Putting a finding where its quote is. Models quote code far better than they count lines."""

import hashlib
import re
from bisect import bisect
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, count

from magi_shared.contract.change import FileChange, Line
from magi_shared.contract.findings import Finding

_MARGIN = re.compile(r"^\s*(?:\d+(?:\s*[-+]?\s*\||$)|[-+])", re.M)
"""The number and sign that a line is shown with, which a model may copy."""
_SENTENCE = re.compile(r"[A-Z][a-z]+ .*\.")


def lines_of(file: FileChange) -> list[Line]:
    """Both versions of the file, as one diff: whole if its text came too, and else its hunks."""
    text = file.text.removesuffix("\n").split("\n") if file.text else []
    lines: list[Line] = []
    old = new = 1

    def unchanged(until: int) -> Iterator[Line]:
        for number in range(new, min(until, len(text) + 1)):
            yield Line(" ", old + number - new, number, text[number - 1])

    for hunk in file.hunks:
        lines += [*unchanged(hunk.new_start), *hunk.numbered()]
        last = lines[-1]
        old, new = last.old + (last.sign != "+"), last.new + (last.sign != "-")
    return [*lines, *unchanged(len(text) + 1)]


def place(finding: Finding, files: Sequence[FileChange]) -> Finding | None:
    """None if its quote is in neither the old file nor the new."""
    path = finding.path.strip().removeprefix("./")
    named = [file for file in files if path in (file.path, file.old_path)]
    for file in named or [file for file in files if f"/{file.path}".endswith(f"/{path}")]:
        lines = lines_of(file)
        for quote in dict.fromkeys([finding.quote, _MARGIN.sub("", finding.quote)]):
            if found := [*_matches(quote, lines, "+"), *_matches(quote, lines, "-")]:
                best = min(found, key=lambda match: _distance(finding, match))
                return _at(finding, file.path, best, lines)
    return None


def moved(finding: Finding, file: FileChange) -> Finding:
    """An earlier review's finding, on the lines that a later push has left it at."""
    lines = lines_of(file)
    line = next((each.new for each in lines if each.old >= finding.line), _last(lines))
    if found := list(_matches(finding.quote, lines, "+")):
        best = min(found, key=lambda match: abs(match[0].new - line))
        update = {"path": file.path, "line": best[0].new, "end_line": best[-1].new}
        same = all(each.sign == " " for each in best)
    else:
        line = min(line, _last(lines))
        update, same = {"path": file.path, "line": line, "end_line": line}, False
    return finding.model_copy(update=update | ({} if same else {"suggestion": None}))


def with_id(finding: Finding, taken: Container[str], salt: str = "") -> Finding:
    """From its path and its quote, so that a review afresh gives the same fault the same id."""
    said = f"{finding.path}\n{_squeezed(finding.quote)}\n{salt}"
    ids = (hashlib.sha256(f"{said}{n}".encode()).hexdigest()[:8] for n in count())
    return finding.model_copy(update={"id": next(id for id in ids if id not in taken)})


def _matches(quote: str, lines: Sequence[Line], sign: str) -> Iterator[list[Line]]:
    """The runs of lines that hold the quote, however it is spaced, on one side of the diff."""
    side = [line for line in lines if line.sign in (sign, " ")]
    texts = [_squeezed(line.text) for line in side]
    ends = list(accumulate(map(len, texts)))
    if wanted := _squeezed(quote):
        for match in re.finditer(re.escape(wanted), "".join(texts)):
            run = side[bisect(ends, match.start()) : bisect(ends, match.end() - 1) + 1]
            if sign == "+" or any(line.sign == "-" for line in run):
                yield run


def _distance(finding: Finding, run: Sequence[Line]) -> tuple[bool, bool, int]:
    """The line that was named, or else the nearest that changed."""
    removed = any(line.sign == "-" for line in run)
    off = abs((run[0].old if removed else run[0].new) - finding.line)
    return off > 0 or removed, all(line.sign == " " for line in run), off


def _at(finding: Finding, path: str, run: Sequence[Line], lines: Sequence[Line]) -> Finding:
    quote = "\n".join(line.text for line in run)
    # A suggestion replaces whole lines, so it is safe only if the model meant these very ones.
    whole = _squeezed(quote) == _squeezed(_MARGIN.sub("", finding.quote))
    meant = whole and finding.end_line - finding.line == len(run) - 1
    differs = _squeezed(finding.suggestion or "") != _squeezed(quote)
    place: dict[str, object] = {"line": run[0].new, "end_line": run[-1].new}
    if removal := next((line for line in run if line.sign == "-"), None):
        line = min(removal.new, _last(lines))
        place, meant = {"line": line, "end_line": line, "old_line": removal.old}, False
    is_advice = _SENTENCE.fullmatch(finding.suggestion or "") and not _SENTENCE.fullmatch(quote)
    suggestion = (
        _indented(finding.suggestion, quote) if meant and differs and not is_advice else None
    )
    rest = {"path": path, "quote": quote[:2000], "suggestion": suggestion}
    return finding.model_copy(update=place | rest)


def _indented(suggestion: str | None, quote: str) -> str | None:
    """Models often leave off the indentation of a first line, or of all."""
    indent = quote[: len(quote) - len(quote.lstrip())]
    if not suggestion or not indent or suggestion[0].isspace():
        return suggestion or None
    return None if "\n" in suggestion.strip() else indent + suggestion.strip()


def _last(lines: Sequence[Line]) -> int:
    return max((line.new for line in lines if line.sign != "-"), default=1)


def _squeezed(text: str) -> str:
    return "".join(text.split())

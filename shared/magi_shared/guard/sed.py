"""Whether a sed script only edits the text that passes through it. `e` and `w` do more."""

import re

from magi_shared.guard.findings import NotRoutine

_DELIMITERS = "/|#,@%!~"
_TEXT = r"(?:\\.|[^\\\n])*+"


def _regex(end: str) -> str:
    # Versions of sed disagree on a delimiter inside brackets, so there may be none.
    brackets = rf"\[\^?+\]?+(?:\[:\w+:\]|\[(?![:.=])|[^][\n{end}])*+\]"
    return rf"(?:\\[^\n]|{brackets}|[^[\\\n{end}])*+"


_ADDRESS = rf"(?:[+~]?\d+(?:~\d+)?|\$|/{_regex('/')}/I?)"
_OPENING = re.compile(rf"[ \t\n;]*+(?:{_ADDRESS}(?: *, *{_ADDRESS})?)? *+!? *+")
_END = r" *+(?=[;\n}]|\Z)"
_SIMPLE = re.compile(rf"\{{|[}}=dDgGhHlnNpPqQxz]{_END}|[aic]{_TEXT}|\Z", re.DOTALL)


def files_read_by(script: str) -> list[str]:
    """Those that its `r` commands name. Raises at any command that is not known to be harmless."""
    files, place = [], 0
    while place < len(script):
        opening = _OPENING.match(script, place)
        assert opening
        place = opening.end()
        if script.startswith("r", place):
            name = script[place + 1 :].partition("\n")[0]
            files.append(name.lstrip(" \t"))
            place += len(name) + 1
        elif command := _SIMPLE.match(script, place) or _substitution(script, place):
            place = command.end()
        else:
            raise NotRoutine("the rules do not follow this sed script")
    return files


def _substitution(script: str, place: int) -> re.Match[str] | None:
    end = script[place + 1 : place + 2]
    if not end or end not in _DELIMITERS:
        return None
    replacement = rf"(?:\\.|[^\\\n{end}])*+"
    form = rf"s[{end}]{_regex(end)}[{end}]{replacement}[{end}][gpiImM\d]*+{_END}"
    return re.compile(form, re.DOTALL).match(script, place)

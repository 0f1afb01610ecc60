"""One word of a shell command, with its quoting taken off."""

import re
from typing import NamedTuple

SUBSTITUTED = "\0"
"""Stands in a word for what a command inside it prints. No real word can hold it."""

_PIECE = re.compile(
    r"""
      (?P<plain>[\w.,:/@%+=!^~#\0-]+)
    | (?P<wildcard>[*?])
    | \\(?P<escaped>[^\n\0])
    | '(?P<single>[^'\0]*)'
    | "(?P<double>(?:[^"\\$`]++|\\[^\0]|\$(?=["/|)? ]))*+)"
    | (?P<status>\$\?)
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:([$`"\\])|\n)')
# Each of these means something to bash or to zsh, in either of which an agent's commands may run.
_SPECIAL = re.compile(r"~[^/]|[#^]|![^=]|=[^=]|.*[=:]~|.*\*\*", re.DOTALL)


class Word(NamedTuple):
    text: str
    is_known: bool = True
    """False if its value depends on what another command gives."""
    is_glob: bool = False
    is_from_home: bool = False
    """It opens with a `~` that the shell expands."""


def read_word(written: str) -> Word | None:
    """None if the shell would do anything to it that is not understood here."""
    text, bare, place, is_known = [], [], 0, SUBSTITUTED not in written
    while place < len(written):
        if not (piece := _PIECE.match(written, place)):
            return None
        kind, place = piece.lastgroup or "", piece.end()
        value = piece[kind]
        if kind in ("status", "double") and "$?" in value:
            is_known = False
        text.append(_ESCAPE_IN_QUOTES.sub(r"\1", value) if kind == "double" else value)
        bare.append(value if kind in ("plain", "wildcard") else "'")
    value, unquoted = "".join(text), "".join(bare)
    wildcards = unquoted.count("*") + unquoted.count("?")
    if _SPECIAL.match(unquoted) or (wildcards and sum(map(value.count, "*?[")) > wildcards):
        return None
    return Word(value, is_known, is_glob=bool(wildcards), is_from_home=unquoted.startswith("~"))

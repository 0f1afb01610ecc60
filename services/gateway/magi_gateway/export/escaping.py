"""Putting what others wrote into Markdown, so that it stays text."""

import html
import re

# What marks up within a line, with the addresses that GitHub would turn into links.
_INLINE = re.compile(r"[\\`*_\[\]#|~${}@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
# A forge looks for mentions and references in the rendered text, where no backslash is left.
_REFERENCE = re.compile(r"@(?=\S)|(?:[#!]|GH-)(?=\d)", re.IGNORECASE)
_LINE_START = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=:]))")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quoted(text: str) -> str:
    """Two spaces keep a line's end. Indentation is of no-break spaces, which start no code."""
    lines = []
    for line in text.strip().expandtabs(4).splitlines():
        indent = "\u00a0" * (len(line) - len(line.lstrip()))
        shown = _LINE_START.sub(r"\g<0>\\", inline(line))
        lines.append(f"> {indent}{shown}  " if shown else ">")
    return "\n".join(lines).rstrip(" ")


def inline(text: str) -> str:
    one_line = _CONTROLS.sub("\ufffd", " ".join(text.split()))
    unlinked = _REFERENCE.sub("\\g<0>\u200b", one_line)
    return html.escape(_INLINE.sub(r"\\\g<0>", unlinked), quote=False)

"""Which lines a unified diff shows."""

import re

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_FILE = re.compile(r"^\+\+\+ ([^\t\n]+)\t?\n(.*)", re.MULTILINE | re.DOTALL)


def old_lines(patch: str) -> dict[int, int | None]:
    """For each line of the new file in one file's hunks, its old number, or None if it is new."""
    shown: dict[int, int | None] = {}
    old = new = 0
    for line in patch.split("\n"):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
        elif new and line.startswith(("+", " ")):
            shown[new] = old if line[0] == " " else None
            old, new = old + (line[0] == " "), new + 1
        elif line.startswith("-"):
            old += 1
    return shown


def by_file(diff: str) -> dict[str, str]:
    """The hunks in the output of `git diff`, by the path of the new file."""
    files = (_FILE.search(section) for section in diff.split("\ndiff --git "))
    return {_unquoted(file[1]).removeprefix("b/"): file[2] for file in files if file}


def _unquoted(path: str) -> str:
    """Git writes an unusual path as a C string."""
    if not path.startswith('"'):
        return path
    return path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")

"""Which files nobody needs to read.

A change must not be able to hide code from its review. So the rules go by names, by the command
line and by the base commit, and a file that was source in the base stays source.
"""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from pygments.lexers import find_lexer_class_for_filename

from magi._review.git import SUBMODULE, Entry

ATTRIBUTES = {"generated": "linguist-generated", "vendored": "linguist-vendored"}

_NAMES = {
    "lock": (
        "*.lock", "*.lockb", "*.lockfile", "package-lock.json", "npm-shrinkwrap.json",
        "packages.lock.json", "pnpm-lock.yaml", "go.sum", "go.work.sum", "Package.resolved",
        "pylock.toml", ".terraform.lock.hcl",
    ),
    "generated": (
        "*.min.js", "*.min.css", "*.js.map", "*.css.map", "*.pb.go", "*.pb.cc", "*.pb.h",
        "*_pb2.py", "*_pb2.pyi", "*_pb2_grpc.py", "*.g.dart", "*.Designer.cs",
    ),
    "vendored": ("vendor", "vendored", "_vendor", "third_party", "node_modules"),
}  # fmt: skip
_SAYS_GENERATED = re.compile(rb"^\W*(@generated\b|Code generated .* DO NOT EDIT)", re.M)


def by_name(
    entry: Entry, excluded: Sequence[str], attributes: Mapping[tuple[str, str], str]
) -> str | None:
    """The reason to leave it out. A renamed file needs one under both of its names."""
    if all(version.mode == SUBMODULE for version in entry.versions):
        return "submodule"
    reasons = [_reason(version.path, excluded, attributes) for version in entry.versions]
    return reasons[-1] if all(reasons) else None


def by_content(entry: Entry, old: bytes, new: bytes) -> str | None:
    """`old` and `new` may be only the start of each version."""
    if _SAYS_GENERATED.search(old[:500]):
        return "generated"
    was_text = bool(old) and not is_binary(old)
    if is_binary(new or old) and not (was_text or new.startswith(b"#!") or is_source(entry.path)):
        return "binary"
    return None


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000]


def is_source(path: str) -> bool:
    """Many languages allow a zero byte in a comment, so that alone does not make a file binary."""
    return find_lexer_class_for_filename(path) is not None


def _reason(
    path: str, excluded: Sequence[str], attributes: Mapping[tuple[str, str], str]
) -> str | None:
    if any(_matches(path, pattern) for pattern in excluded):
        return "excluded"
    *folders, name = path.split("/")
    for reason, patterns in _NAMES.items():
        said = attributes.get((path, ATTRIBUTES.get(reason, "")))
        names = folders if reason == "vendored" else [name]
        usual = any(fnmatchcase(each, pattern) for each in names for pattern in patterns)
        if said in ("set", "true") or (usual and said not in ("unset", "false")):
            return reason
    return None


def _matches(path: str, pattern: str) -> bool:
    """As in `.gitignore`, a folder stands for all in it, and a bare name is found at any depth."""
    pattern = pattern.removeprefix("./").rstrip("/")
    if "/" not in pattern:
        return any(fnmatchcase(name, pattern) for name in path.split("/"))
    forms = {pattern.lstrip("/"), pattern.lstrip("/").replace("**/", "")}
    places = [path, *map(str, PurePosixPath(path).parents)]
    return any(fnmatchcase(place, form) for place in places for form in forms)

"""The project's folder, and which paths in it are routine to list, read or write."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from magi_shared.guard.findings import NotRoutine
from magi_shared.guard.routine import routine

Access = Literal["list", "read", "write"]
"""`list` shows names alone. `read` shows content, and of a folder all the content in it."""

WHOLE_PROJECT = "\0"
"""A path that stands for the project's folder, wherever the command runs."""
MOST_SEARCHED = 20_000
_MOST_MATCHES = 1000
_STREAMS = {"/dev/null", "/dev/stdout", "/dev/stderr"}


class Touch(NamedTuple):
    access: Access
    path: str
    only: tuple[str, ...] = ()
    """In a folder, just the files with names like these are read."""
    skips_hidden: bool = False
    file_only: bool = False
    """It must not be a folder, which would be a wholesale change, or a link, which may then point
    elsewhere."""

    @property
    def is_stream(self) -> bool:
        # To write to /dev/stdin is to write to whatever file `<` opened.
        return self.path in _STREAMS or (self.path == "/dev/stdin" and self.access != "write")


class Names:
    """Patterns for names, in any letter case. `*` is the only wildcard."""

    def __init__(self, patterns: str) -> None:
        escaped = re.escape(" ".join(patterns.split()))
        self._any = re.compile(escaped.replace("\\ ", "|").replace("\\*", ".*"), re.DOTALL)

    def __contains__(self, name: str) -> bool:
        return self._any.fullmatch(name.casefold()) is not None


class Place(NamedTuple):
    """The project's folder, and those of the guard's own files and folders that may be in it."""

    root: Path
    protected: tuple[Path, ...] = ()
    secret: tuple[Path, ...] = ()


class Project:
    def __init__(self, place: Place) -> None:
        names = routine()["names"]
        self.root, self.home = real(place.root), real(Path.home())
        self._secret, self._harmless = Names(names["secret"]), Names(names["not_secret"])
        self._protected = Names(names["protected"])
        self._unprotected = Names(names["not_protected"])
        self._no_projects = Names(names["no_projects"])
        self._unsearched = set(names["not_searched"].split())
        self._own = [real(path) for path in place.protected]
        self._own_secrets = [real(path) for path in place.secret]

    def check(self, touch: Touch, folder: Path, *, anywhere: bool = False) -> None:
        """Raise unless it is routine. With `anywhere` it need not be inside the project."""
        if re.search("[*?[]", touch.path):
            self._check_pattern(touch.path)
        written, path = folder / touch.path, real(folder / touch.path)
        if not anywhere:
            self._require_inside(path, touch.path)
        for each in names_of(written):
            self._require_no_secret(each, touch.path)
            if touch.access == "write":
                self._require_unprotected(each, touch.path)
                if not anywhere:
                    self._require_inside(each, touch.path)
        if touch.file_only and (path.is_dir() or written.is_symlink() or touch.path.endswith("/")):
            raise NotRoutine(f"{touch.path} is a folder or a link")
        if touch.access == "read" and path.is_dir():
            self._search(path, touch)

    def holds_secrets(self, path: Path) -> bool:
        try:
            for each in (path, real(path)):
                self._require_no_secret(each, "")
        except NotRoutine:
            return True
        return False

    def expand(self, pattern: str, folder: Path) -> list[str]:
        """What the shell makes of a word with wildcards."""
        from glob import iglob

        fixed = re.split("[*?]", pattern)[0].rpartition("/")
        self._require_inside(real(folder / (fixed[0] + fixed[1])), pattern)
        self._check_pattern(pattern)
        matches = sorted(islice(iglob(pattern, root_dir=folder), _MOST_MATCHES + 1))  # noqa: PTH207
        if len(matches) > _MOST_MATCHES or any(match.startswith("-") for match in matches):
            raise NotRoutine(f"{pattern} matches too many files, or one that looks like a flag")
        return matches or [pattern]

    def _check_pattern(self, pattern: str) -> None:
        """Raise if it is aimed at secrets, whether or not there are any just now."""
        for name in pattern.split("/"):
            # In some shells `.*` matches `..` too.
            if re.match(r"\.\w*[*?[]", name) or self._is_secret(re.sub("[*?]", "", name)):
                raise NotRoutine(f"{pattern} may match secrets")

    def _require_inside(self, path: Path, shown: str) -> None:
        if self.home.is_relative_to(self.root) or str(self.root) in self._no_projects:
            raise NotRoutine(f"{self.root} is no project's folder")
        if not path.is_relative_to(self.root):
            raise NotRoutine(f"{shown} is outside the project")

    def _names_in(self, path: Path) -> Sequence[str]:
        names = path.parts[len(self.root.parts) :] if path.is_relative_to(self.root) else path.parts
        # Claude Code keeps its working copies of the project there.
        return names[3:] if names[:2] == (".claude", "worktrees") and names[3:] else names

    def _is_secret(self, name: str) -> bool:
        return name in self._secret and name not in self._harmless

    def _require_no_secret(self, path: Path, shown: str) -> None:
        names = self._names_in(path)
        if any(map(self._is_secret, [*names, "/".join(names[-2:])])):
            raise NotRoutine(f"{shown} may hold secrets")
        if any(_is_within(path, own) for own in self._own_secrets):
            raise NotRoutine(f"{shown} holds the guard's own keys and records")

    def _require_unprotected(self, path: Path, shown: str) -> None:
        for name in self._names_in(path):
            if name in self._protected and name not in self._unprotected:
                raise NotRoutine(f"{shown} may change what an agent, git or a shell does")
        if any(_is_within(path, own) for own in self._own):
            raise NotRoutine(f"{shown} is one of the guard's own files")
        programs = (real(Path(each)) for each in os.get_exec_path() if each.startswith("/"))
        if path.parent in programs:
            raise NotRoutine(f"{shown} is in a folder on the PATH")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise NotRoutine(f"{shown} is not an ordinary file")

    def _search(self, top: Path, touch: Touch) -> None:
        """Reading a folder is routine if reading each file in it is."""
        unread, seen, left = [str(top)], {top}, MOST_SEARCHED
        guarded = set(map(str, self._own_secrets))
        while unread:
            with os.scandir(unread.pop()) as listing:
                entries = list(islice(listing, left + 1))
            if (left := left - len(entries)) < 0:
                raise NotRoutine(f"{touch.path} has too many files to check for secrets")
            for entry in entries:
                name, is_folder = entry.name, entry.is_dir()
                if name in self._unsearched or (touch.skips_hidden and name.startswith(".")):
                    continue
                if touch.only and not (is_folder or any(fnmatchcase(name, p) for p in touch.only)):
                    continue
                if entry.is_symlink() or self._is_secret(name) or entry.path in guarded:
                    shown = os.path.relpath(entry.path, self.root)
                    self.check(Touch("list", shown), self.root)
                    is_folder = is_folder and real(Path(entry.path)) not in seen
                    seen.add(real(Path(entry.path)))
                if is_folder:
                    unread.append(entry.path)


def real(path: Path) -> Path:
    """With every link followed, whether or not the file is there yet."""
    return Path(os.path.realpath(path))


def names_of(path: Path) -> tuple[Path, Path]:
    """What a link leads to, and the link itself, which is what `rm` takes."""
    return real(path), Path(os.path.normpath(real(path.parent) / path.name))


def _is_within(path: Path, folder: Path) -> bool:
    """In any letter case, as on macOS."""
    return f"{path}/".casefold().startswith(f"{folder}/".casefold())

"""A repository's objects. No file of the working tree is read, and nothing of its own is run."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from magi_shared.contract.errors import Refusal, quote

LINK, SUBMODULE = "120000", "160000"

# A repository's configuration can name programs for git to run. Plumbing would run only these.
_GIT = (
    "git",
    "--no-replace-objects",
    "-c",
    "core.fsmonitor=",
    "-c",
    f"core.hooksPath={os.devnull}",
)
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "1", "GIT_DIFF_OPTS": ""}
_BARE_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "--inter-hunk-context=0")
_RANGES = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.M)


class Version(NamedTuple):
    """A file as one tree has it."""

    path: str
    mode: str
    blob: str


class Entry(NamedTuple):
    """A file that differs. It has no `old` if it was added, and no `new` if it was deleted."""

    old: Version | None
    new: Version | None

    @property
    def versions(self) -> list[Version]:
        return [version for version in (self.old, self.new) if version]

    @property
    def path(self) -> str:
        return self.versions[-1].path


class Edit(NamedTuple):
    """The old lines that were replaced by the new ones, counted from 0."""

    old: range
    new: range


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # From a folder inside it, git would list and search only that folder.
        try:
            self._folder = folder / self._line("rev-parse", "--show-cdup")
        except Refusal as failure:
            raise Refusal("invalid_request", str(failure)) from None

    def find(self, revision: str, kind: str = "commit") -> str | None:
        name = f"{revision}^{{{kind}}}"
        return (
            self._line("rev-parse", "--verify", "-q", "--end-of-options", name, or_none=True)
            or None
        )

    def merge_base(self, base: str, head: str) -> str:
        if not (commit := self.find(base)):
            raise Refusal(
                "invalid_request", f"This repository has no commit {quote(base)}. Fetch it"
            )
        if found := self._line("merge-base", commit, head, or_none=True):
            return found
        message = f"{quote(base)} has no history in common with the change"
        raise Refusal("invalid_request", f"{message}. If the clone is shallow, fetch all of it")

    def staged(self) -> str:
        return self._line("write-tree")

    def empty_tree(self) -> str:
        return self._line("hash-object", "-t", "tree", "--stdin")

    def messages(self, base: str, head: str) -> list[str]:
        """Of the last fifty commits, oldest first."""
        flags = "--no-merges", "--reverse", "--max-count=50", "--format=%x00%B%x00"
        listed = _text(self._run("rev-list", *flags, f"{base}..{head}", "--"))
        return [message.strip() for message in listed.split("\0")[1::2]]

    def changes(self, old: str, new: str) -> list[Entry]:
        flags = "-r", "-z", "--raw", "-M", "--no-abbrev", "--ignore-submodules=none"
        fields = iter(_text(self._run("diff-tree", *flags, old, new)).split("\0")[:-1])
        entries = []
        for header in fields:
            old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
            old_path = next(fields)
            new_path = next(fields) if status.startswith("R") else old_path
            before = None if status == "A" else Version(old_path, old_mode, old_blob)
            after = None if status == "D" else Version(new_path, new_mode, new_blob)
            entries.append(Entry(before, after))
        return entries

    def files(self, tree: str, *paths: str) -> dict[str, Version]:
        rows = _text(self._run("ls-tree", "-r", "-z", tree, "--", *paths)).split("\0")[:-1]
        listed = ((*about.split(), path) for about, path in (row.split("\t", 1) for row in rows))
        return {path: Version(path, mode, blob) for mode, _, blob, path in listed}

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        rows = [
            row.split()
            for row in _text(self._run("cat-file", "--batch-check", given=asked)).splitlines()
        ]
        if missing := [row[0] for row in rows if len(row) < 3]:
            raise Refusal("unavailable", f"git lacks the object {missing[0]}. Use a whole clone")
        return {blob: int(size) for blob, _, size in rows}

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """A link reads as the path that it names."""
        wanted, found, at = list(dict.fromkeys(blobs)), {}, 0
        output = self._run("cat-file", "--batch", given="".join(f"{b}\n" for b in wanted).encode())
        for blob in wanted:
            start = output.index(b"\n", at) + 1
            if not (size := output[at:start].split()[-1]).isdigit():
                raise Refusal("unavailable", f"git lacks the object {blob}. Use a whole clone")
            found[blob], at = output[start : start + int(size)], start + int(size) + 1
        return found

    def start_of(self, blob: str) -> bytes:
        """Enough of a large file to tell what kind it is."""
        command = [*_GIT, "-C", str(self._folder), "cat-file", "blob", blob]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
        ) as git:
            assert git.stdout
            start: bytes = git.stdout.read(8000)
            git.kill()
        return start

    def edits(self, old_blob: str, new_blob: str) -> list[Edit]:
        output = self._run("diff", *_BARE_DIFF, "--histogram", "-U0", old_blob, new_blob, "--")
        return [Edit(_span(a, b), _span(c, d)) for a, b, c, d in _RANGES.findall(output)]

    def holding(self, text: str, tree: str) -> list[str]:
        """The paths of the files that hold this text, in any letter case."""
        flags = "-l", "-z", "-i", "-F", "--no-textconv", "--no-color", "--no-recurse-submodules"
        listed = _text(self._run("grep", *flags, "-e", text, tree, "--", or_none=True))
        return [name.removeprefix(f"{tree}:") for name in listed.split("\0")[:-1]]

    def attributes(
        self, tree: str, paths: Iterable[str], *names: str
    ) -> dict[tuple[str, str], str]:
        """By path and name, as the `.gitattributes` files of that tree set them."""
        asked = "".join(f"{path}\0" for path in paths).encode()
        with TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            self._run("-c", "core.splitIndex=false", "read-tree", tree, env=index)
            output = self._run(
                "check-attr", "--cached", "-z", "--stdin", *names, given=asked, env=index
            )
        fields = _text(output).split("\0")
        return {(fields[n], fields[n + 1]): fields[n + 2] for n in range(0, len(fields) - 1, 3)}

    def _line(self, *arguments: str, or_none: bool = False) -> str:
        return _text(self._run(*arguments, or_none=or_none)).strip()

    def _run(
        self,
        *arguments: str,
        given: bytes = b"",
        env: Mapping[str, str] | None = None,
        or_none: bool = False,
    ) -> bytes:
        """`or_none` is for a command that exits with 1 when it finds nothing."""
        try:
            done = subprocess.run(
                [*_GIT, "-C", self._folder, *arguments],
                input=given,
                capture_output=True,
                env={**os.environ, **_ENVIRONMENT, **(env or {})},
            )
        except FileNotFoundError:
            raise Refusal("unavailable", "A review needs git, which is not on the PATH") from None
        if done.returncode not in (0, or_none):
            cause = _text(done.stderr).strip().removeprefix("fatal: ")
            raise Refusal("unavailable", f"git {arguments[0]} failed: {cause}")
        return done.stdout


def _span(start: bytes, length: bytes) -> range:
    """Git counts from 1, and names the line before an empty span."""
    count = int(length or 1)
    first = int(start) - bool(count)
    return range(first, first + count)


def _text(output: bytes) -> str:
    return output.decode(errors="replace")

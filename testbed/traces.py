"""Searching a folder for what should have been erased."""

from contextlib import suppress
from pathlib import Path


def files_with(folder: Path, words: str) -> list[str]:
    """Every file under it that holds the words. A running server may rename one meanwhile."""
    while True:
        with suppress(FileNotFoundError):
            files = [path for path in folder.rglob("*") if not path.is_dir()]
            found = [path for path in files if words.encode() in path.read_bytes()]
            return sorted(str(path.relative_to(folder)) for path in found)

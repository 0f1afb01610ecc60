"""Where the documents are kept."""

import json
from collections.abc import Mapping
from pathlib import Path

from schemas.documents import Json, as_text

PUBLISHED = Path(__file__).parent.parent / "docs" / "schemas"
RELEASED = Path(__file__).parent / "released"
"""The documents as the last release published them."""


def read(folder: Path) -> dict[str, Json]:
    return {path.name: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}


def write(folder: Path, documents: Mapping[str, Json]) -> None:
    folder.mkdir(exist_ok=True)
    for stale in folder.glob("*.json"):
        stale.unlink()
    for name, document in documents.items():
        (folder / name).write_text(as_text(document), "utf-8")

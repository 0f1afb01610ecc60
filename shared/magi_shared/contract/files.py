"""A case's files, as users and models name them."""

import re

from pydantic import Field

from magi_shared.contract.base import Frozen
from magi_shared.contract.errors import Refusal, quote

MAX_FILE_BYTES = 16 << 20
FILE_TOO_LARGE = "A file may hold 16 MiB at most"

_MAX_PATH_CHARS = 1000
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]")


class File(Frozen):
    path: str
    size: int
    version: int
    seat: str | None = Field(None, description="Whose it is, where seats vote. Null in a task")


def is_fit(path: str) -> bool:
    return len(path) <= _MAX_PATH_CHARS and not _UNFIT.search(path)


def clean(path: str) -> str:
    """The one spelling of a path: from the root, with no empty part and no `.`."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or not is_fit(path):
        raise Refusal(
            "invalid_request",
            f"{quote(path)} is not a path: write at most {_MAX_PATH_CHARS} characters, "
            "with / between folders, and no .., backslash or control character",
        )
    return "/" + "/".join(parts)


def is_within(path: str, folder: str) -> bool:
    """For clean paths. A path is within itself."""
    return folder in ("/", path) or path.startswith(f"{folder}/")

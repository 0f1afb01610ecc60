"""Files from the model hub. Its library is slow to import, so each function does that itself."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def list_files(repository: str) -> list[str]:
    from huggingface_hub import model_info

    # Not list_repo_files, which retries for 23 s before it admits to being offline.
    return [entry.rfilename for entry in model_info(repository, timeout=30).siblings or ()]


def download_if_there(repository: str, file: str, folder: Path | None = None) -> Path | None:
    """Into `folder`, or else into the hub's own cache."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, local_dir=folder))
    except errors.EntryNotFoundError as error:
        # The library takes a mirror's bare 404 for a failed connection.
        answer = getattr(error.__cause__ or error, "response", None)
        if answer is not None and answer.status_code == 404:
            return None
        raise


def download(
    repository: str, files: Sequence[str], folder: Path, report: Callable[[int, int | None], None]
) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        """The hub tells its progress only to a tqdm, so this one reports instead of drawing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: object, **__: object) -> None:
            report(self.n, self.total)

        def update_transfer(self, _: int) -> None:
            """Having this method keeps Xet downloads to a single bar."""

    for file in files:
        hf_hub_download(repository, file, local_dir=folder, tqdm_class=Bar)

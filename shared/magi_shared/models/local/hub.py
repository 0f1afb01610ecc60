"""Finds the GGUF file that a model's name stands for, downloading it the first time."""

import io
import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote as escape

import platformdirs
from filelock import FileLock

from magi_shared.contract.errors import quote

Progress = Callable[[str, int, int | None], None]

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(/(?P<file>.+\.gguf))?", re.IGNORECASE)
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
# The best trade of size against quality comes first.
_QUANTISATIONS = ("q4_k_m", "q5_k_m", "q4_k", "q4_0", "q5_k", "q6_k", "q8_0", "mxfp4", "f16")


class NoModel(Exception):
    """The name leads to nothing that can run. The message is for the user."""


def locate(name: str, on_progress: Progress) -> Path:
    on_hub = _HUB_NAME.fullmatch(name)
    if name.lower().endswith(".gguf"):
        if (path := Path(name).expanduser()).is_file():
            return path
        if not (on_hub and on_hub["file"]):
            raise NoModel(f"there is no file {path.absolute()}")
    if not on_hub:
        raise NoModel("write local:FILE.gguf, local:HUB/REPO or local:HUB/REPO/FILE.gguf")

    folder = platformdirs.user_cache_path("magi") / "models" / escape(name.replace("/", "--"))
    if not any(folder.rglob("*.gguf")):
        folder.parent.mkdir(parents=True, exist_ok=True)
        on_progress(f"Fetching {name}", 0, None)
        with FileLock(f"{folder}.lock"):
            if not any(folder.rglob("*.gguf")):  # Another process may have been first.
                _install(on_hub["repository"], on_hub["file"], folder, on_progress)
    return min(folder.rglob("*.gguf"))  # Given the first part, llama.cpp finds the others.


def choose(files: Sequence[str], wanted: str | None = None) -> list[str]:
    """The parts of one GGUF model among a repository's files: `wanted`, or a sensible size."""

    def rank(file: str) -> tuple[list[bool], int]:
        return [kind not in file.lower() for kind in _QUANTISATIONS], len(file)

    models = [f for f in files if f.lower().endswith(".gguf") and "mmproj" not in f.lower()]
    chosen = _PART.sub("", wanted or min(models, key=rank, default=""))
    if chosen in models:
        return [chosen]
    return sorted(file for file in models if _PART.sub("", file) == chosen)


def _install(repository: str, file: str | None, folder: Path, on_progress: Progress) -> None:
    """Fill `folder` in one rename, so that an interruption never leaves half a model there."""
    import httpx2
    from huggingface_hub import errors

    staging = Path(f"{folder}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    try:
        _fetch(repository, file, staging, on_progress)
        shutil.rmtree(folder, ignore_errors=True)
        staging.rename(folder)
    except errors.HfHubHTTPError as error:
        raise NoModel(
            f"the model hub answered {error.response.status_code} for {repository}. Check the "
            "name; a private or gated repository also needs HF_TOKEN"
        ) from error
    except (
        httpx2.TransportError,
        errors.OfflineModeIsEnabled,
        errors.LocalEntryNotFoundError,
    ) as error:
        raise NoModel(
            f"it is not cached, and the model hub cannot be reached ({error}). Go online for the "
            "first run, or name a file with local:FILE.gguf"
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _fetch(repository: str, file: str | None, folder: Path, on_progress: Progress) -> None:
    from huggingface_hub import model_info

    from magi_shared.models.local.convert import DESCRIPTIONS, WEIGHTS, convert, convertible

    # Not list_repo_files, which retries for 23 s before it admits to being offline.
    files = [entry.rfilename for entry in model_info(repository, timeout=30).siblings or ()]
    report = partial(on_progress, f"Downloading {repository}")
    if parts := choose(files, file):
        _download(repository, parts, folder, report)
        return
    if file:
        raise NoModel(f"{repository} has no file {quote(file)}")

    source = folder / "source"
    if complete := {*DESCRIPTIONS, WEIGHTS} <= set(files):
        _download(repository, DESCRIPTIONS, source, lambda done, total: None)
    if not (complete and convertible(source)):
        raise NoModel(
            f"{repository} has no GGUF file, and MAGI converts only chat models built like "
            "SmolLM2. Name a GGUF edition of it: such repositories usually end in -GGUF"
        )
    _download(repository, [WEIGHTS], source, report)
    convert(source, folder / "model.gguf", partial(on_progress, f"Converting {repository}"))
    shutil.rmtree(source)


def _download(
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

"""Finds the GGUF file that a model's name stands for, downloading it the first time."""

import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote as escape

import platformdirs
from filelock import FileLock

from magi_shared.contract.errors import quote
from magi_shared.models.local.downloads import download, download_if_there, list_files

Progress = Callable[[str, int, int | None], None]

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(/(?P<file>.+\.gguf))?", re.IGNORECASE)
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
# The best trade of size against quality comes first.
_QUANTISATIONS = ("q4_k_m", "q5_k_m", "q4_k", "q4_0", "q5_k", "q6_k", "q8_0", "mxfp4", "f16")
# Where the publisher's edition is not the repository's name with -GGUF after it.
_GGUF_EDITIONS = {"huggingfacetb/smollm3-3b": "ggml-org/SmolLM3-3B-GGUF"}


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
    from huggingface_hub import errors

    try:
        parts = choose(list_files(repository), file)
    except errors.HfHubHTTPError:
        # A mirror may serve files and list none.
        if not (file or download_if_there(repository, "config.json", folder / "source")):
            raise
        parts = [file] if file else []
    if parts:
        download(repository, parts, folder, partial(on_progress, f"Downloading {repository}"))
    elif file:
        raise NoModel(f"{repository} has no file {quote(file)}")
    else:
        _fetch_without_gguf(repository, folder, on_progress)


def _fetch_without_gguf(repository: str, folder: Path, on_progress: Progress) -> None:
    """Take the publisher's GGUF edition, or else convert the repository's own weights."""
    from magi_shared.models.local import convert

    source = folder / "source"
    for name in convert.DESCRIPTIONS:
        download_if_there(repository, name, source)
    family = convert.family_of(source)
    # Thresholds and users' policies were fitted to SmolLM2 as it is converted here.
    edition = _GGUF_EDITIONS.get(repository.lower(), f"{repository}-GGUF")
    if family != convert.SMOLLM2 and (parts := _gguf_in(edition)):
        download(edition, parts, folder, partial(on_progress, f"Downloading {edition}"))
    elif family:
        report = partial(on_progress, f"Downloading {repository}")
        download(repository, convert.weight_files(source), source, report)
        report = partial(on_progress, f"Converting {repository}")
        convert.convert(source, folder / "model.gguf", report)
    else:
        raise NoModel(
            f"{repository} has no GGUF file, and MAGI converts only chat models built like "
            "SmolLM2, SmolLM3 or Granite 3. Name a GGUF edition of it: such repositories "
            "usually end in -GGUF"
        )
    shutil.rmtree(source, ignore_errors=True)


def _gguf_in(repository: str) -> list[str]:
    from huggingface_hub import errors

    try:
        return choose(list_files(repository))
    except errors.HfHubHTTPError:
        return []

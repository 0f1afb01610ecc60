"""The program in the engine's process: it fetches one model and serves it on loopback.

It reports to its parent in lines of JSON, and ends when its standard input closes.
"""

import hashlib
import json
import os
import secrets
import sys
import threading
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from magi_shared.models.local.hub import NoModel, locate
from magi_shared.models.local.window import SLOTS


def main(name: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever libraries print is not a report.

    def report(**fields: object) -> None:
        print(json.dumps(fields), file=reports)

    key = secrets.token_urlsafe()
    try:
        parameters = _parameters(key)  # First, so that an unfit machine downloads nothing.
        server = _serve(parameters, locate(name, lambda *step: report(progress=step)))
    except (NoModel, OSError) as error:
        report(failure=str(error))
    except Exception as error:
        report(failure=repr(error))
    else:
        report(url=server.listening_address, key=key, saved_prompts=parameters.slot_save_path)
        threading.Event().wait()


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, `kill -9` included."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def _parameters(key: str) -> Any:
    # OpenMP reads this as it loads. Its idle threads otherwise spin so long that any other work
    # on a core slows the model severalfold.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    try:
        import xllamacpp  # type: ignore[import-untyped]
    except ImportError as error:
        raise NoModel(
            f"llama.cpp does not load ({error}). On Linux it needs OpenMP: "
            "`apt install libgomp1` or `dnf install libgomp`"
        ) from error

    parameters = xllamacpp.CommonParams()
    parameters.hostnames = ["127.0.0.1"]
    parameters.port = 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.endpoint_slots = False
    parameters.verbosity = 1  # Errors only.
    parameters.warmup = False
    parameters.fit_params = False
    parameters.n_parallel = SLOTS
    parameters.kv_unified = True  # The slots share one window, which a long call may have alone.
    parameters.cache_idle_slots = False
    parameters.cache_ram_mib = 256
    parameters.ctx_shift = False  # Shifting would silently drop the start of the input.
    parameters.n_batch = 512
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()
    return parameters


def _threads() -> int:
    """Only Linux has the limit on spinning, so elsewhere one core is left for other work."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else (os.cpu_count() or 1) - 1
    return max(1, min(cores, 8))


def _serve(parameters: Any, path: Path) -> Any:
    import xllamacpp

    parameters.model.path = str(path)
    parameters.slot_save_path = _folder_for_prompts(path)
    # The window's memory is taken at once, so a small model is given a small one.
    parameters.n_ctx = 8192 if path.stat().st_size < 1e9 else 16384
    try:
        return xllamacpp.Server(parameters)
    except RuntimeError as error:
        raise NoModel(
            f"llama.cpp cannot load {path}. It is damaged, too large for this machine's memory, "
            "or not a GGUF chat model. A cached file is fetched again once you delete it"
        ) from error


def _folder_for_prompts(model: Path) -> str:
    """A processed prompt is of use only to the same weights on the same engine."""
    about = model.stat()
    identity = f"{model.resolve()} {about.st_size} {about.st_mtime_ns} {version('xllamacpp')}"
    name = hashlib.sha256(identity.encode()).hexdigest()[:16]
    with suppress(OSError):
        folder = platformdirs.user_cache_path("magi") / "prompts" / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return f"{folder}{os.sep}"
    return ""


if __name__ == "__main__":
    main(sys.argv[1])

"""A wall clock for one process, which can be set wrong while it runs, through libfaketime."""

from collections.abc import Sequence
from pathlib import Path

NEEDS = "libfaketime (`apt install libfaketime`)"


def library() -> Path | None:
    places = ("lib/*/faketime", "lib*/faketime", "local/lib/faketime")
    found = (path for place in places for path in Path("/usr").glob(f"{place}/libfaketimeMT.so.1"))
    return next(found, None)


class Clock:
    """A process follows it within a second. Its monotonic clock stays true."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.set_ahead(0)

    def timing(self, command: Sequence[str]) -> list[str]:
        """The command, so that it runs by this clock."""
        return [
            "env",
            f"LD_PRELOAD={library()}",
            f"FAKETIME_TIMESTAMP_FILE={self._file}",
            "FAKETIME_CACHE_DURATION=1",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
            "FAKETIME_FORCE_MONOTONIC_FIX=0",
            "NO_FAKE_STAT=1",
            f"PYTHONPATH={Path(__file__).with_name('clock_site')}",
            *command,
        ]

    def set_ahead(self, seconds: int) -> None:
        fresh = self._file.with_suffix(".new")
        fresh.write_text(f"{seconds:+}\n")
        fresh.replace(self._file)

"""What the models said of a call, kept for a day so that they are not asked the same again."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from magi._guard.decision_log import Decision, folder_in, make_private

KEPT_S = 86_400
_VERSION = 1


class Memory:
    """Of one call. It is only a saving, so a file that cannot be read or written is no fault."""

    def __init__(self, data_dir: Path, *all_that_matters: object) -> None:
        told = json.dumps([_VERSION, *all_that_matters], sort_keys=True, default=str)
        self._path = folder_in(data_dir) / "memory" / hashlib.sha256(told.encode()).hexdigest()

    def recall(self) -> Decision | None:
        with suppress(OSError, ValueError):
            if _is_fresh(self._path):
                match json.loads(self._path.read_bytes()):
                    case ["allow" | "deny" as permission, str(reason)]:
                        return Decision(permission, f"As before: {reason}", "memory")
        return None

    def keep(self, decision: Decision) -> None:
        """What was left to the person is not kept: it may have been a passing failure."""
        if decision.permission == "ask":
            return
        with suppress(OSError):
            make_private(self._path.parent)
            self._path.write_text(json.dumps([decision.permission, decision.reason]))
            for path in self._path.parent.glob(f"{self._path.name[0]}*"):
                if not _is_fresh(path):
                    path.unlink()


def _is_fresh(path: Path) -> bool:
    return time.time() - path.stat().st_mtime < KEPT_S

"""Checking what `magi up` would need from this machine."""

import os
import shutil
from collections.abc import Iterator

from filelock import FileLock, Timeout
from rich.filesize import decimal

from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi._runtime import lost_cases
from magi_judge.webhooks import addresses
from magi_shared import tracing
from magi_shared.bus.disk import shortage_in
from magi_shared.contract.errors import Refusal
from magi_shared.service.web import listen
from magi_shared.settings import Settings

_LITTLE_ROOM = 1 << 30
_NOT_SETTINGS = ("MAGI_PORT_", "MAGI_SERVICE_")
"""Kubernetes sets these for a Service named `magi`."""


def check_settings(settings: Settings) -> Iterator[Finding]:
    try:
        addresses(settings)
        tracing.spans()
    except Refusal as refusal:
        yield fault("settings", str(refusal), "Mend the variable, or unset it")
    else:
        yield ok("settings", "Valid")
    known = {f"MAGI_{name.upper()}" for name in Settings.model_fields}
    given = {name.upper() for name in os.environ if name.upper().startswith("MAGI_")}
    if unknown := sorted(name for name in given - known if not name.startswith(_NOT_SETTINGS)):
        yield warning("settings", f"Not a setting: {', '.join(unknown)}", "Check the spelling")


def check_folder(settings: Settings) -> Finding:
    folder = settings.data_dir.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        detail = f"{nearest} is not a folder that this user can write to"
        return fault("data folder", detail, "Mend its permissions, or choose another --data-dir")
    if shortage := shortage_in(nearest):
        return fault("disk", f"{folder}: {shortage}", "MAGI carries on once there is room")
    free = shutil.disk_usage(nearest).free
    detail = f"{folder}{'' if nearest == folder else ' will be made'}, {decimal(free)} free"
    if free < _LITTLE_ROOM:
        return warning("data folder", detail, "Free some space. A full disk stops new cases")
    return ok("data folder", detail)


def check_losses(settings: Settings) -> Iterator[Finding]:
    if os.access(report := settings.data_dir / lost_cases.REPORT, os.F_OK):
        detail = f"The case log has lost the cases that are named in {report}"
        yield warning("lost cases", detail, "Restore a backup or ask again, then delete that file")
    if damaged := [*(settings.data_dir / "spool").glob("*.damaged")]:
        detail = f"{len(damaged)} in {damaged[0].parent} could not be added to the history"
        yield warning("lost cases", detail, "Read what is left of them, then delete them")


def check_ports(settings: Settings) -> Iterator[Finding]:
    for flag, host, port in (
        ("--port", settings.host, settings.port),
        ("--nats-port", "127.0.0.1", settings.nats_port),
    ):
        try:
            listen(host, port).close()
        except Refusal as refusal:
            mend = f"Give `magi up` another {flag}. If MAGI is there, name its --data-dir here"
            yield warning("ports", str(refusal), mend)


def check_lock(settings: Settings) -> Iterator[Finding]:
    if os.access(lock := settings.data_dir / "store.lock", os.W_OK):
        try:
            with FileLock(lock, timeout=0):
                pass
        except Timeout:
            yield warning(
                "data folder",
                "Another `magi` has it, and is not a `magi up` that answers",
                "If that is a `magi up`, it is starting or stuck: read its log",
            )

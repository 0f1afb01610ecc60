"""Checking the database, which only the recorder's code touches."""

from magi._ops.doctor.findings import Finding, fault, ok, warning
from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings
from magi_shared.stores.connection import Bus

_MEND = "Check MAGI_DATABASE_URL and its server. An empty database is filled again from the log"


async def check_running(bus: Bus) -> Finding:
    try:
        progress = await bus.recorder.progress()
    except Refusal as refusal:
        mend = "Run: magi serve recorder" if "not running" in str(refusal) else _MEND
        return fault("database", str(refusal), mend)
    if progress.caught_up:
        return ok("database", f"Up to date with the log, cases: {progress.cases}")
    detail = f"Catching up with the log, cases so far: {progress.cases}"
    return warning("database", detail, "Wait. The list of cases is unavailable until then")


async def check_here(settings: Settings) -> Finding:
    """It is opened, and not migrated."""
    from magi_recorder import case_queries
    from magi_recorder.database import FILE, Database

    file = None if settings.database_url else settings.data_dir / FILE
    if file and not file.exists():
        return ok("database", f"{file} will be made from the log")
    try:
        database = Database(settings)
        try:
            async with database.transaction() as connection:
                cases = f", cases: {await case_queries.count(connection)}" if file else ""
        finally:
            await database.disconnect()
    except Refusal as refusal:
        mend = "Delete the file. It is made again from the log" if file else _MEND
        return fault("database", str(refusal), mend)
    return ok("database", f"It can be opened{cases}")

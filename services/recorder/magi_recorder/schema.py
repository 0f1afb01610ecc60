"""Bringing a database up to this release."""

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from magi_shared.contract.errors import Refusal, quote

VERSION_TABLE = "magi_version"

_ALONE = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": f"SELECT pg_advisory_xact_lock({int.from_bytes(b'MAGI')})",
}


class TooNew(Refusal):
    def __init__(self, found: str) -> None:
        super().__init__(
            "unavailable",
            f"The database is from a later release (schema {quote(found)}). Upgrade MAGI, or "
            "point MAGI_DATABASE_URL at an empty database, which is filled from the log",
        )


def upgrade(connection: Connection) -> None:
    """All or nothing. Replicas that start together take turns."""
    connection.exec_driver_sql(_ALONE[connection.dialect.name])
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "magi_recorder:migrations")
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    if (found := context.get_current_revision()) and found not in known:
        raise TooNew(found)
    command.upgrade(config, "head")

"""The connection to SQLite or PostgreSQL. Any fault of the database becomes a refusal here."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import asyncpg
from sqlalchemy import URL, event
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from magi_shared.contract.errors import Refusal
from magi_shared.settings import Settings

FILE = "records.sqlite"

# Errors in connecting are the driver's own, since it is the driver that reads the URL.
_FAULTS = (SQLAlchemyError, OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
_URL = re.compile(r"(postgres|postgresql|sqlite)(?:\+\w+)?://(.*)", re.IGNORECASE)
_CONNECT_S, _STATEMENT_S = 3, 15


class Database:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url
        self._file: Path | None = None
        match _URL.fullmatch(url.get_secret_value().strip()) if url else None:
            case None if not url:
                self._file = settings.data_dir / FILE
            case re.Match() as found if found[1].lower() != "sqlite":
                self._engine = _postgres(f"postgresql://{found[2]}")
            case re.Match() as found if re.fullmatch(r"/[^:?].*", found[2]):
                self._file = Path(found[2][1:])
            case _:
                raise _malformed()
        if self._file:
            self._engine = _sqlite(self._file)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        try:
            async with self._engine.begin() as connection:
                yield connection
        except _FAULTS as fault:
            cause = getattr(fault, "orig", fault)
            said = str(cause).partition("\n")[0] or type(cause).__name__
            place = f"The database {self._file}" if self._file else "The database"
            raise Refusal("unavailable", f"{place} cannot be used: {said}") from None

    async def disconnect(self) -> None:
        """The next transaction connects afresh."""
        await self._engine.dispose()


def _sqlite(file: Path) -> AsyncEngine:
    url = URL.create("sqlite+aiosqlite", database=str(file))
    engine = create_async_engine(url, hide_parameters=True, connect_args={"timeout": _STATEMENT_S})

    @event.listens_for(engine.sync_engine, "do_connect")
    def make_room(*_: object) -> None:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    @event.listens_for(engine.sync_engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # A deleted case must leave no text in the file, nor in a write-ahead log: there is none.
        connection.cursor().execute("PRAGMA secure_delete = ON")

    return engine


def _postgres(url: str) -> AsyncEngine:
    """asyncpg is given the URL whole, because SQLAlchemy would not pass on `sslmode`."""
    with suppress(ValueError):
        _, place, _, options, _ = urlsplit(url)
        parse_qs(options, strict_parsing=True)
        ports = [urlsplit(f"//{host}").port for host in place.rpartition("@")[2].split(",")]
        # Unescaped, a part of the password would be taken for a host, and quoted in errors.
        if 0 not in ports and place.count("@") == url.count("@") <= 1:
            connect = partial(
                asyncpg.connect, url, timeout=_CONNECT_S, command_timeout=_STATEMENT_S
            )
            return create_async_engine(
                "postgresql+asyncpg://",
                async_creator=connect,
                pool_pre_ping=True,
                hide_parameters=True,
            )
    raise _malformed()


def _malformed() -> Refusal:
    return Refusal(
        "invalid_request",
        "MAGI_DATABASE_URL must be postgresql://USER:PASSWORD@HOST:PORT/NAME or sqlite:///FILE, "
        "with any @, /, ? or # in the password percent-encoded",
    )

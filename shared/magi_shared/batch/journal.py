"""What has been asked and answered, on disk, so that a run can end at any moment.

A request is known by its content, so rows may be added, mended or reordered between runs. A job
works from a journal that it fills from the bus, and a command keeps a copy of it beside its output.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import JobRow
from magi_shared.contract.request import Request
from magi_shared.contract.result import Result

FORMAT = 1

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS cases (
    key BLOB PRIMARY KEY, case_id TEXT NOT NULL, status TEXT NOT NULL, result TEXT, seconds REAL,
    usd REAL NOT NULL DEFAULT 0, earlier_usd REAL NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS job (id TEXT NOT NULL, open INTEGER NOT NULL);
CREATE TEMP TABLE wanted (key BLOB UNIQUE, request TEXT NOT NULL, row INTEGER NOT NULL);
CREATE TEMP TABLE due (place INTEGER NOT NULL, case_id TEXT);
CREATE TEMP TABLE settled (key BLOB PRIMARY KEY);
PRAGMA user_version = {FORMAT};
"""
# What is already paid for comes first, and what has failed before holds nothing else up.
_DUE = """
INSERT INTO due
SELECT wanted.rowid AS place, iif(status IN ('running', 'waiting'), case_id, NULL) AS case_id
FROM wanted LEFT JOIN cases USING (key)
WHERE key NOT IN settled AND ((status IS NOT 'completed' AND status IS NOT ?)
    OR (status = 'completed' AND instr(result, '"degraded":true') AND lost_a_seat(result)))
ORDER BY CASE WHEN status IN ('running', 'waiting') THEN 0 WHEN status IS NULL THEN 1 ELSE 2 END,
    place
"""
_ROWS = "SELECT key, case_id, status, result, seconds, usd, earlier_usd FROM cases"


class LastJob(NamedTuple):
    id: str
    open: bool
    """It may have rows that the journal lacks."""


class Due(NamedTuple):
    key: bytes
    request: str
    case_id: str | None
    """The case that an earlier run left open."""


class Answered(NamedTuple):
    result: Result
    seconds: float | None
    row: int
    """The first row that asks this. Its repeats share the case."""


def lost_a_seat(result: Result) -> bool:
    """Whether the council ruled without a seat that might vote if it were asked again."""
    if not (final := result.final) or result.status != "completed" or final.by:
        return False
    return any(vote.error and vote.error.code != "unsure" for vote in final.agent_verdicts)


class BatchJournal:
    def __init__(self, db: sqlite3.Connection, model: str | None) -> None:
        self._db, self._model, self._variant = db, model or "", ""
        db.create_function("lost_a_seat", 1, lambda r: lost_a_seat(Result.model_validate_json(r)))

    def want(
        self, requests: Iterable[tuple[int, Request]], *, votes_of: str = ""
    ) -> tuple[int, int]:
        """Takes rows' numbers and requests. Gives how many differ, and how many are still due.

        With `votes_of`, which tells one council from another, only that one's votes are wanted.
        """
        self._variant = votes_of
        rows = ((self._key(r), r.model_dump_json(exclude_unset=True), row) for row, r in requests)
        with self._db:
            self._db.execute("DELETE FROM wanted")
            self._db.execute("DELETE FROM due")
            self._db.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)", rows)
            self._db.execute(_DUE, ["waiting" if votes_of else "completed"])
        wanted, due = self._one("SELECT (SELECT count(*) FROM wanted), (SELECT count(*) FROM due)")
        return int(wanted), int(due)

    def due(self) -> Iterator[Due]:
        query = (
            "SELECT key, request, case_id FROM due JOIN wanted ON wanted.rowid = place "
            "WHERE due.rowid = ?"
        )
        turn = 1
        while found := self._db.execute(query, [turn]).fetchone():
            yield Due(*found)
            turn += 1

    def row(self, key: bytes) -> JobRow | None:
        found = self._db.execute(f"{_ROWS} WHERE key = ?", [key]).fetchone()
        return _row(*found) if found else None

    def rows(self) -> Iterator[JobRow]:
        return (_row(*found) for found in self._db.execute(_ROWS))

    def put(self, rows: Iterable[JobRow], *, once: bool = False) -> None:
        """With `once`, those that have a result are not due again, even if they failed."""
        with self._db:
            for row in rows:
                key, result = bytes.fromhex(row.key), row.result and row.result.model_dump_json()
                self._db.execute(
                    "REPLACE INTO cases VALUES (?, ?, ?, ?, ?, ?, ?)",
                    [key, row.case_id, row.status, result, row.seconds, row.usd, row.earlier_usd],
                )
                if once and result:
                    self._db.execute("REPLACE INTO settled VALUES (?)", [key])

    def answer(self, request: Request) -> Answered | None:
        found = self._db.execute(
            "SELECT result, seconds, row FROM cases JOIN wanted USING (key) "
            "WHERE key = ? AND result NOT NULL",
            [self._key(request)],
        ).fetchone()
        return Answered(Result.model_validate_json(found[0]), *found[1:]) if found else None

    def results(self) -> Iterator[Result]:
        query = "SELECT result FROM wanted JOIN cases USING (key) WHERE result NOT NULL"
        return (Result.model_validate_json(text) for [text] in self._db.execute(query))

    def costs(self) -> tuple[float, float]:
        """All that every run has spent, and the most that one case has."""
        spent, dearest = self._one("SELECT total(usd + earlier_usd), max(usd) FROM cases")
        return spent, dearest or 0

    def forget(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM cases")
            self._db.execute("DELETE FROM job")

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM cases").fetchone()

    def last_job(self) -> LastJob | None:
        found = self._db.execute("SELECT id, open FROM job").fetchone()
        return LastJob(found[0], bool(found[1])) if found else None

    def note_job(self, job: LastJob | None) -> None:
        with self._db:
            self._db.execute("DELETE FROM job")
            self._db.executemany("INSERT INTO job VALUES (?, ?)", [job] if job else [])

    def _key(self, request: Request) -> bytes:
        return hashlib.sha256((self._model + self._variant).encode() + request.content()).digest()

    def _one(self, query: str, *values: object) -> tuple[float, ...]:
        return tuple(self._db.execute(query, values).fetchone())


def _row(key: bytes, case_id: str, status: str, result: str | None, *costs: Any) -> JobRow:
    return JobRow(
        key=key.hex(),
        case_id=case_id,
        status=status,
        result=Result.model_validate_json(result) if result else None,
        **dict(zip(("seconds", "usd", "earlier_usd"), costs, strict=True)),
    )


@contextmanager
def journal_at(path: Path, model: str | None) -> Iterator[BatchJournal]:
    """It is locked while it is open, and removed if it ends up empty."""
    path.touch(0o600)
    with closing(sqlite3.connect(path, timeout=0, check_same_thread=False)) as db:
        try:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise Refusal("invalid_request", f"{path} is from a later release. Upgrade MAGI")
            db.executescript(f"PRAGMA synchronous = NORMAL; {_SCHEMA}")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Refusal("conflict", f"Another run is using {path}") from None
            message = f"{path} cannot be read ({error}). Delete it to start again"
            raise Refusal("invalid_request", message) from None
        journal = BatchJournal(db, model)
        try:
            yield journal
        finally:
            last = journal.last_job()
            if journal.is_empty() and not (last and last.open):
                db.close()
                path.unlink()

"""What has been asked and answered, on disk, so that a run can end at any moment.

A request is known by its content, so rows may be added, mended or reordered between runs.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import Request, new_id
from magi_shared.contract.result import Result

FORMAT = 1

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS cases (
    key BLOB PRIMARY KEY, case_id TEXT NOT NULL, status TEXT NOT NULL, result TEXT, seconds REAL,
    usd REAL NOT NULL DEFAULT 0, earlier_usd REAL NOT NULL DEFAULT 0);
CREATE TEMP TABLE wanted (key BLOB UNIQUE, request TEXT NOT NULL, row INTEGER NOT NULL);
PRAGMA user_version = {FORMAT};
"""
# What is already paid for comes first, and what has failed before holds nothing else up.
_DUE = """
CREATE TEMP TABLE due AS
SELECT wanted.rowid AS place, iif(status IN ('running', 'waiting'), case_id, NULL) AS case_id
FROM wanted LEFT JOIN cases USING (key)
WHERE (status IS NOT 'completed' AND status IS NOT ?)
    OR (status = 'completed' AND instr(result, '"degraded":true') AND lost_a_seat(result))
ORDER BY CASE WHEN status IN ('running', 'waiting') THEN 0 WHEN status IS NULL THEN 1 ELSE 2 END,
    place
"""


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
        self._db, self._model = db, model or ""
        db.create_function("lost_a_seat", 1, lambda r: lost_a_seat(Result.model_validate_json(r)))

    def want(self, requests: Iterable[tuple[int, Request]], votes_only: bool) -> tuple[int, int]:
        """Takes rows' numbers and requests. Gives how many differ, and how many are still due."""
        rows = ((self._key(r), r.model_dump_json(exclude_unset=True), row) for row, r in requests)
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)", rows)
            self._db.execute(_DUE, ["waiting" if votes_only else "completed"])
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

    def begin(self, key: bytes) -> str:
        """Gives a new case's id. It is written before it is used, so no case is lost."""
        case_id = new_id()
        with self._db:
            self._db.execute(
                "INSERT INTO cases (key, case_id, status) VALUES (?, ?, 'running') "
                "ON CONFLICT DO UPDATE SET case_id = excluded.case_id, status = 'running', "
                "result = NULL, seconds = NULL, earlier_usd = earlier_usd + usd, usd = 0",
                [key, case_id],
            )
        return case_id

    def record(self, key: bytes, result: Result, seconds: float | None) -> float:
        """Gives what the case has cost since it was last recorded."""
        kept = result.model_dump_json(exclude={"melchior", "balthasar", "casper"})
        usd = result.usage.cost_usd or 0
        [before] = self._one("SELECT usd FROM cases WHERE key = ?", key)
        with self._db:
            self._db.execute(
                "UPDATE cases SET status = ?, result = ?, usd = ?, seconds = coalesce(?, seconds) "
                "WHERE key = ?",
                [result.status, kept, usd, seconds, key],
            )
        return usd - before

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

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM cases").fetchone()

    def _key(self, request: Request) -> bytes:
        return hashlib.sha256(self._model.encode() + request.content()).digest()

    def _one(self, query: str, *values: object) -> tuple[float, ...]:
        return tuple(self._db.execute(query, values).fetchone())


@contextmanager
def journal_at(path: Path, model: str | None) -> Iterator[BatchJournal]:
    """It is locked while it is open, and removed if it ends up empty."""
    path.touch(0o600)
    with closing(sqlite3.connect(path, timeout=0)) as db:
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
            if journal.is_empty():
                db.close()
                path.unlink()

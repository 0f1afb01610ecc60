"""The user's table with the rulings beside it, and how the batch stands."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from magi_shared.batch import columns
from magi_shared.batch.journal import BatchJournal, lost_a_seat
from magi_shared.batch.questions import Questions
from magi_shared.tables.rows import Row
from magi_shared.tables.writing import Cells, write_table

_FAULTS_SHOWN = 20
_SAID = {
    "approved": "approved",
    "rejected": "rejected",
    "chosen": "chosen",
    "held": "held",
    "waiting": "waiting for a person",
    "failed": "failed",
    "cancelled": "cancelled",
    "invalid": "invalid",
    "pending": "still to do",
}


@dataclass
class BatchSummary:
    rows: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    councils: set[object] = field(default_factory=set)
    short_of_a_seat: int = 0

    def count(self, row: Row, cells: dict[str, object]) -> None:
        self.rows[str(cells.get("verdict") or cells["status"])] += 1
        if cells.get("error") and len(self.faults) < _FAULTS_SHOWN:
            self.faults.append(f"Row {row.number}: {cells['error']}")
        if cells.get("agreement"):
            self.councils.add(cells.get("council_sha256"))

    def __str__(self) -> str:
        counts = (f"{self.rows[kind]:,} {said}" for kind, said in _SAID.items() if self.rows[kind])
        rows = f"{self.rows.total():,} row{'s' * (self.rows.total() != 1)}: {', '.join(counts)}"
        return f"{rows}. {self.short_of_a_seat:,} lost a seat" if self.short_of_a_seat else rows


def write_rulings(
    path: Path | None, questions: Questions, fields: dict[str, Any], journal: BatchJournal
) -> BatchSummary:
    """An input that is an earlier output loses that run's columns. With no path, it only counts."""
    table, tally = questions.table, BatchSummary()
    theirs = {column: name for column, name in table.columns.items() if not columns.is_ours(name)}
    places = {column: place for place, column in enumerate(theirs)}
    ours = columns.names_for(map(columns.ruling_in, journal.results())) if path else []

    def ruled(row: Row) -> dict[str, object]:
        if isinstance(request := questions.request(row, fields), str):
            return {"status": "invalid", "error": request}
        if not (answered := journal.answer(request)):
            return {"status": "pending"}
        tally.short_of_a_seat += lost_a_seat(answered.result)
        return columns.cells_for(answered, row.number)

    def rows() -> Iterator[Cells]:
        for row in table.rows():
            tally.count(row, cells := ruled(row))
            kept = {places[column]: cell for column, cell in row.cells.items() if column in places}
            yield kept | {place: cells.get(name) for place, name in enumerate(ours, len(places))}

    if path:
        write_table(path, [*theirs.values(), *(columns.PREFIX + name for name in ours)], rows())
    else:
        deque(rows(), maxlen=0)
    return tally

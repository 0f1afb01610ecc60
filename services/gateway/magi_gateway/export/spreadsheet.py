"""A case as a row of CSV, in which nothing runs as a formula."""

import csv
import io
from collections.abc import Iterable

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.result import Result
from magi_shared.contract.seats import COUNCIL
from magi_shared.tables.cells import inert

_COLUMNS = (
    *("case_id", "conversation_id", "timestamp", "mode", "status", "question"),
    *("verdict", "label", "split", "summary", "response", "error", "notice"),
    *(
        f"{seat.agent.lower()}_{part}"
        for seat in COUNCIL
        for part in ("verdict", "confidence", "model", "said")
    ),
    *("input_tokens", "output_tokens", "cost_usd", "request_sha256"),
)

# Excel reads a file without this mark in the system's code page, which garbles Japanese.
HEAD = "\ufeff" + ",".join(_COLUMNS) + "\r\n"


def row(result: Result) -> str:
    cells = Listed.of(result).model_dump(mode="json") | result.usage.model_dump()
    cells |= result.model_dump(include={"question", "response", "notice", "request_sha256"})
    if result.final:
        cells |= {"label": result.final.label, "summary": result.final.summary}
    if result.error:
        cells["error"] = f"{result.error.code}: {result.error.message}"
    for vote in votes_in(result):
        said = vote.model_dump() | {"said": vote.reasoning}
        persona = vote.agent_name.partition("-")[0].lower()
        cells |= {f"{persona}_{part}": value for part, value in said.items()}
    cells |= {f"{persona}_said": said for persona, said in (result.responses or {}).items()}
    return _line(cells.get(column) for column in _COLUMNS)


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()

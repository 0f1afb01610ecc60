"""A case as a row of CSV, in which nothing runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable

from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.result import Result
from magi_shared.contract.seats import COUNCIL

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

# A spreadsheet that separates by semicolon or tab starts a cell after those, and on each line.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\n]))(?=(?:[^\S\t\n]|")*+[=+\-@＝＋－＠])')
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_CELL_UTF16_BYTES = 2 * 32_000
"""Excel spills a cell of over 32,767 characters into the next row."""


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
    csv.writer(line).writerow(_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _text(cell: str) -> str:
    text = _FORMULA.sub("'", _CONTROLS.sub("\ufffd", "\n".join(cell.splitlines())))
    kept = text.encode("utf-16-le")[:_CELL_UTF16_BYTES].decode("utf-16-le", "ignore")
    return text if kept == text else kept + "… [cut: the JSON export has it all]"

"""A case as a row of CSV, in which nothing runs as a formula."""

import csv
import io
from collections.abc import Iterable

from magi_gateway.export.exported import Exported
from magi_shared.contract.history import Listed, votes_in
from magi_shared.contract.request import as_text
from magi_shared.contract.result import Vote
from magi_shared.contract.seats import COUNCIL
from magi_shared.domain.wording import in_full, position
from magi_shared.tables.cells import inert

_PERSONAS = [seat.agent.lower() for seat in COUNCIL]
# A new column goes last, since a reader may go by their places.
_COLUMNS = (
    *("case_id", "conversation_id", "timestamp", "mode", "status", "question"),
    *("verdict", "label", "split", "summary", "response", "error", "notice"),
    *(f"{p}_{part}" for p in _PERSONAS for part in ("verdict", "confidence", "model", "said")),
    *("input_tokens", "output_tokens", "cost_usd", "request_sha256"),
    *("council", "choice", "score", "scores", "metadata"),
    *(f"{p}_{part}" for p in _PERSONAS for part in ("choice", "score", "analysis")),
    *("other_votes", "context", "overruled_to"),
)

# Excel reads a file without this mark in the system's code page, which garbles Japanese.
HEAD = "\ufeff" + ",".join(_COLUMNS) + "\r\n"


def row(result: Exported) -> str:
    cells = Listed.of(result).model_dump(mode="json") | result.usage.model_dump()
    cells |= result.model_dump(include={"question", "response", "notice", "request_sha256"})
    cells |= {"metadata": as_text(cells["metadata"] or None), "context": as_text(result.context)}
    if result.final:
        cells |= result.final.model_dump(include={"label", "summary", "score", "scores"})
        cells["scores"] = as_text(cells["scores"])
    if result.error:
        cells["error"] = f"{result.error.code}: {result.error.message}"
    cells |= _votes(votes_in(result))
    cells |= {f"{persona}_said": said for persona, said in (result.responses or {}).items()}
    return _line(cells.get(column) for column in _COLUMNS)


def _votes(votes: Iterable[Vote]) -> dict[str, object]:
    """Each persona has columns for one vote. All other seats share a cell."""
    cells: dict[str, object] = {}
    others = []
    for vote in votes:
        persona = vote.agent_name.partition("-")[0].lower()
        if persona in _PERSONAS and f"{persona}_verdict" not in cells:
            said = vote.model_dump() | {"said": vote.reasoning}
            cells |= {f"{persona}_{part}": value for part, value in said.items()}
        else:
            others.append(f"{vote.agent_name} ({position(vote)}): {in_full(vote)}")
    return cells | {"other_votes": "\n\n".join(others)}


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()

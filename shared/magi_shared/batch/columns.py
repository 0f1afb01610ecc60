"""The columns that a batch adds to a table. Pure."""

import re
from collections.abc import Iterable

from magi_shared.batch.journal import Answered
from magi_shared.contract.result import Final, Result
from magi_shared.contract.trust import Strength
from magi_shared.tables.rows import plain_name

PREFIX = "magi_"
VOTE = re.compile(rf"{PREFIX}(.+)_vote")

_FIRST = ("status", "verdict", "summary", "error")
_LAST = (
    *("decided_by", "council_verdict", "agreement", "confidence", "notice"),
    *("cost_usd", "seconds", "case_id", "council", "council_sha256"),
)
_OURS = re.compile(rf"{PREFIX}({'|'.join(_FIRST + _LAST)}|.+_vote|.+_reason)")


def is_ours(name: str) -> bool:
    return _OURS.fullmatch(plain_name(name)) is not None


def ruling_in(result: Result) -> Final | None:
    """The council's work, whether or not it has been allowed to stand."""
    return result.final or result.proposed


def names_for(results: Iterable[Result]) -> list[str]:
    rulings = filter(None, map(ruling_in, results))
    seats = dict.fromkeys(v.agent_name.lower() for r in rulings for v in r.agent_verdicts)
    of_seats = [f"{seat}_{part}" for seat in seats for part in ("vote", "reason")]
    return [*_FIRST, *of_seats, *_LAST]


def cells_for(answered: Answered, row: int) -> dict[str, object]:
    result = answered.result
    cells: dict[str, object] = {
        "status": result.status,
        "error": result.error and f"{result.error.code}: {result.error.message}",
        "notice": result.notice,
        "cost_usd": result.usage.cost_usd if row == answered.row else 0,
        "seconds": answered.seconds,
        "case_id": result.case_id,
    }
    if result.waiting:
        cells["summary"] = f"Waits for a person ({result.waiting.reason}): {result.waiting.url}"
    if result.final and result.status == "completed":
        cells |= result.final.model_dump(include={"verdict", "summary", "decided_by"})
    if not (final := ruling_in(result)):
        return cells
    cells["council_verdict"] = final.council_verdict or final.verdict
    if strength := Strength.of(final):
        cells |= strength.model_dump()
    if final.council:
        cells |= {"council": final.council.name, "council_sha256": final.council.sha256}
    for vote in final.agent_verdicts:
        seat = vote.agent_name.lower()
        cells |= {f"{seat}_vote": vote.verdict, f"{seat}_reason": vote.reasoning}
    return cells

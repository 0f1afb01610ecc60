"""The columns that a batch adds to a table. Pure."""

import re
from collections.abc import Iterable

from magi_shared.batch.journal import Answered
from magi_shared.contract.result import Final, Result
from magi_shared.contract.trust import Strength
from magi_shared.domain.wording import in_detail
from magi_shared.tables.rows import as_text, plain_name

PREFIX = "magi_"
VOTE = re.compile(rf"{PREFIX}(.+)_vote")

_FIRST = ("status", "verdict", "choice", "score", "scores", "summary", "error")
_OF_A_SEAT = ("vote", "reason", "analysis")
_LAST = (
    *("decided_by", "council_verdict", "council_choice", "order", "agreement", "confidence"),
    *("notice", "cost_usd", "seconds", "case_id", "council", "council_sha256"),
)
_ONLY_WITH = {
    "options": {"choice", "council_choice"},
    "ordered": {"order"},
    "rubric": {"score", "scores"},
}
_OURS = re.compile(rf"{PREFIX}({'|'.join(_FIRST + _LAST)}|.+_({'|'.join(_OF_A_SEAT)}))")

NOT_ASKED = "not asked"


def is_ours(name: str) -> bool:
    return _OURS.fullmatch(plain_name(name)) is not None


def ruling_in(result: Result) -> Final | None:
    """The council's work, whether or not it has been allowed to stand."""
    return result.final or result.proposed


def names_for(rulings: Iterable[Final | None]) -> list[str]:
    seats: dict[str, None] = {}
    terms: set[str] = set()
    for final in filter(None, rulings):
        voters = (vote.agent_name for vote in final.agent_verdicts)
        seats |= dict.fromkeys(map(str.lower, (*voters, *final.not_asked)))
        terms.update(final.council.terms() if final.council else ())
    unused = {name for term, names in _ONLY_WITH.items() if term not in terms for name in names}
    of_seats = [f"{seat}_{part}" for seat in seats for part in _OF_A_SEAT]
    return [name for name in (*_FIRST, *of_seats, *_LAST) if name not in unused]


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
    if result.ruling:
        ruled = {"verdict", "choice", "score", "scores", "summary", "decided_by"}
        cells |= result.ruling.model_dump(include=ruled)
    if not (final := ruling_in(result)):
        return cells
    cells["council_verdict"] = final.council_verdict or final.verdict
    cells["council_choice"] = final.council_answer if final.options else None
    cells["order"] = as_text(final.options)
    if strength := Strength.of(final):
        cells |= strength.model_dump()
    if final.council:
        cells |= {"council": final.council.name, "council_sha256": final.council.sha256}
    for vote in final.agent_verdicts:
        seat = vote.agent_name.lower()
        said = vote.answer, vote.reasoning, in_detail(vote)
        cells |= {f"{seat}_{part}": text for part, text in zip(_OF_A_SEAT, said, strict=True)}
    return cells | {f"{seat.lower()}_vote": NOT_ASKED for seat in final.not_asked}

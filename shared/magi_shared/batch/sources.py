"""Where trials come from: recorded votes, people's labels, or asking a council now."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from magi_shared.batch.columns import ruling_in
from magi_shared.batch.journal import Answered
from magi_shared.batch.questions import fields_of
from magi_shared.contract.councils import Council
from magi_shared.contract.history import QUESTION_CHARS
from magi_shared.contract.jobs import LabelledOrder
from magi_shared.contract.request import Request, to_request
from magi_shared.contract.result import Final, Result
from magi_shared.contract.seats import Stage
from magi_shared.contract.trust import Fit, Label
from magi_shared.evaluation.fitting import Calibration
from magi_shared.evaluation.report import JobReport, Mistake, SeatVote
from magi_shared.evaluation.trials import Trial

_FAULTS_SHOWN = 20

Cases = list[tuple[Request, Trial]]


class LabelReader(Protocol):
    async def council(self, name: str) -> Council: ...

    async def labels(self, council: str) -> list[Label]:
        """In the order in which their cases were asked."""


class Server(LabelReader, Protocol):
    """What is done on a server, as the one who ordered the job."""

    async def has_council(self, name: str) -> bool: ...

    async def ask(
        self, requests: Sequence[Request], council: Council, *, candidate: bool
    ) -> list[Answered]:
        """An answer to each, or `Stopped`."""

    async def material(self, case_id: str) -> dict[str, Any]:
        """What the case put before its council."""

    async def result(self, case_id: str) -> Result | None: ...

    async def calibrate(
        self, council: str, trials: Sequence[Trial], max_error: float, confidence: float
    ) -> Calibration: ...

    async def set_policy(self, council: str, fit: Fit, audit_rate: float) -> None: ...


@dataclass(frozen=True)
class CouncilSpec:
    """Who rules: columns of recorded votes, or a council."""

    fields: dict[str, Any]
    """Of every request."""
    seats: str | None = None
    stages: tuple[Stage, ...] = ()
    """Of the columns of recorded votes."""
    candidate: Council | None = None
    rival: bool = False
    """It is another council than the one whose cases these are."""

    @classmethod
    def of(cls, order: LabelledOrder, candidate: Council | None = None) -> "CouncilSpec":
        staged = ",".join(seat for stage in order.stages for seat in stage.seats)
        return cls(fields_of(order), staged or order.seats, order.stages, candidate)

    def request(self) -> Request:
        return to_request(self.fields | {"question": "?"})

    def of_council(self, name: str) -> "CouncilSpec":
        """Any but the default has a ballot of its own."""
        ballot = self.request().terms() if name.strip().lower() == "default" else {}
        kept = {key: self.fields[key] for key in ("deadline_s", *ballot) if key in self.fields}
        return CouncilSpec(kept | {"council": name}, rival=True)

    def of_seats(self, seats: str) -> "CouncilSpec":
        unasked = {key: v for key, v in self.fields.items() if key not in ("council", "on_split")}
        return CouncilSpec(unasked, seats)

    @property
    def name(self) -> str:
        council = "candidate" if self.candidate else self.fields.get("council") or "default"
        terms = self.fields.get("rule"), self.fields.get("on_split")
        return ", ".join(filter(None, (council, *terms)))


class Panel(NamedTuple):
    name: str
    trials: list[Trial]
    asked: Mapping[str, Result] = {}
    """By the trial's key: its case, if the council was asked just now and was not right."""


@dataclass
class TrialSource(ABC):
    """It keeps what the user should be told beside the figures."""

    ask_again: bool
    name: str
    on: Server | None
    """None will do for votes in a file."""
    notes: list[str] = field(default_factory=list)
    counted: list[str] = field(default_factory=list)
    bad_rows: int = 0
    failed: int = 0

    @abstractmethod
    def asks(self, spec: CouncilSpec) -> bool:
        """Whether its trials take a council, and cannot be read from recorded votes."""

    @abstractmethod
    def rival(self, spec: CouncilSpec, named: str) -> CouncilSpec:
        """Another panel, for the same cases."""

    @abstractmethod
    async def panel(self, spec: CouncilSpec) -> Panel: ...

    @abstractmethod
    async def mistakes(self, panel: Panel) -> list[Mistake]: ...

    @property
    def server(self) -> Server:
        assert self.on
        return self.on

    def report(self, **found: Any) -> JobReport:
        beside = {"notes": self.notes, "bad_rows": self.bad_rows, "failed": self.failed}
        return JobReport.model_validate(found | beside | {"counted": self.counted})

    async def _council(self, spec: CouncilSpec) -> Council:
        return spec.candidate or await self.server.council(spec.request().council)

    async def _ask(self, spec: CouncilSpec, council: Council, cases: Cases) -> Panel:
        requests = await asyncio.to_thread(_requests, cases, council)
        answers = await self.server.ask(requests, council, candidate=bool(spec.candidate))
        trials, asked = [], {}
        for place, ((_, trial), answered) in enumerate(zip(cases, answers, strict=True)):
            result, final = answered.result, ruling_in(answered.result)
            if result.status in ("failed", "cancelled"):
                self.failed += 1
                why = result.error.message if result.error else "cancelled"
                self._note(f"No decision: {why.removeprefix('No decision. ')}")
            usd = result.usage.cost_usd if place == answered.row else 0
            # A case may have been asked while this council was still a candidate.
            ruled = replace(trial.ruled(final), council=council.name) if final else trial
            trials.append(replace(ruled, usd=usd, seconds=answered.seconds))
            if not ruled.right:
                asked[trial.key] = result
        return Panel(spec.name, trials, asked)

    def _note(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < _FAULTS_SHOWN:
            self.notes.append(note)


def _requests(cases: Cases, council: Council) -> list[Request]:
    """No case may be shown itself, or its group, as a precedent."""
    if not council.precedents:
        return [request for request, _ in cases]
    return [request.model_copy(update={"leave_out": trial.group[:200]}) for request, trial in cases]


def reasons_of(final: Final | None) -> dict[str, str]:
    return {vote.agent_name: vote.reasoning for vote in final.agent_verdicts} if final else {}


def mistake(
    trial: Trial, question: str, reasons: Mapping[str, str], row: int | None, case_id: str | None
) -> Mistake:
    return Mistake(
        row=row,
        case_id=case_id,
        question=question[:QUESTION_CHARS],
        label=trial.truth,
        verdict=trial.verdict,
        seats=[
            SeatVote(name=seat, vote=vote, reason=reasons.get(seat, ""))
            for seat, vote in trial.votes.items()
        ],
    )

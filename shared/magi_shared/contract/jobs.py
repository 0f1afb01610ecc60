"""Batches, evaluations and calibrations, as jobs that a server runs."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.base import Frozen, Strict, now
from magi_shared.contract.council_versions import CouncilText
from magi_shared.contract.errors import Problem
from magi_shared.contract.request import AgentConfig, Id, Persona
from magi_shared.contract.result import Result
from magi_shared.contract.seats import Stage
from magi_shared.contract.trust import AUDIT_RATE

FORMAT = 1
NOTES = "Magi-Notes"
"""The header that says what an export left out."""
PEOPLES_LABELS = "People's labels"

TableFormat = Literal["csv", "tsv", "xlsx", "jsonl"]

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_ENDED = ("completed", "stopped", "cancelled", "failed")


class JobFile(Frozen):
    """A file for jobs to name. It is kept while one does, or else for a day."""

    format: int = FORMAT
    id: str
    name: str
    size: int
    owner: str
    created: datetime = Field(default_factory=now)


class _Order(Strict, BallotTerms):
    job_id: Id | None = Field(None, description="The same id and content gives the same job")
    file: Id | None = Field(None, description="The table of cases")
    sheet: str | None = Field(None, description="Of a workbook with several")
    encoding: str = Field("utf-8", description="Of text with no byte order mark, such as cp1252")
    question_column: str = "question"
    context_column: str | None = None
    council: str | None = None
    rule: str | None = None
    on_split: str | None = None
    deadline_s: float | None = None
    agent_configs: dict[Persona, AgentConfig] = Field({}, description="For the council `default`")
    concurrency: int = Field(8, ge=1, le=512, description="How many cases are open at once")
    max_cost_usd: _Amount | None = Field(None, description="It counts what is resumed, too")
    resumes: Id | None = Field(None, description="A job that has ended, whose rulings are reused")
    journal: Id | None = Field(None, description="A file of rulings to reuse, as `rows` gives them")
    model: str | None = Field(None, description="Only rulings filed under this name are reused")

    def files(self) -> list[str]:
        """Those that the job keeps. A journal is used up when it is read."""
        return [self.file] if self.file else []


class BatchOrder(_Order):
    kind: Literal["batch"] = "batch"
    file: Id = Field(description="The table of cases")


class LabelledOrder(_Order):
    """With no `file`, the cases are those that people have labelled."""

    label_column: str = "label"
    seats: str | None = Field(None, description="The columns of recorded votes: a,b,c")
    stages: tuple[Stage, ...] = Field((), description="The order in which those are counted")
    where: tuple[str, ...] = Field((), description="Each is COLUMN=VALUE")
    group: str | None = None
    all_labels: StrictBool = Field(False, description="Also those that are not a random sample")
    ask_again: StrictBool = Field(False, description="Ask the council, though there are votes")

    @model_validator(mode="after")
    def _fits_its_source(self) -> Self:
        of_a_file = self.seats, self.stages, self.where, self.group, self.sheet, self.context_column
        if any(of_a_file) and not self.file:
            raise ValueError("--seats, --where, --group and the options for columns need a FILE")
        return self


class EvaluationOrder(LabelledOrder):
    kind: Literal["evaluation"] = "evaluation"
    against: str | None = Field(None, description="Another council, or other recorded seats")
    candidate: CouncilText | None = Field(
        None, description="A council's file, to try in place of `council` and compare with it"
    )
    baseline: Id | None = Field(None, description="A file that holds an earlier report")
    min_accuracy: float | None = Field(None, ge=0, le=1)
    max_false_approvals: float | None = Field(None, ge=0, le=1)

    def files(self) -> list[str]:
        return [*super().files(), *filter(None, [self.baseline])]


class CalibrationOrder(LabelledOrder):
    kind: Literal["calibration"] = "calibration"
    max_error: float = Field(0.05, ge=0.0001, le=0.49)
    confidence: float = Field(0.95, ge=0.5, le=0.9999)
    audit_rate: float = Field(AUDIT_RATE, ge=0, le=1)
    dry_run: StrictBool = Field(False, description="Fit a policy, and set none")


Order = Annotated[BatchOrder | EvaluationOrder | CalibrationOrder, Field(discriminator="kind")]


class JobProgress(Frozen):
    status: str = Field(
        "queued", description="queued, running, stopping, completed, stopped, cancelled or failed"
    )
    done: int = Field(0, description="Of the different cases that it puts to a council")
    total: int = Field(0, description="It is 0 until the file is read, and grows in a comparison")
    failed: int = Field(0, description="Once it has ended: the rows that got no decision")
    cost_usd: float = 0
    summary: str | None = Field(None, description="How it came out, in a line")
    rows: dict[str, int] = Field({}, description="In a batch that has ended: by verdict or status")
    faults: list[str] = Field([], description="In a batch: the first rows that have no ruling")
    notes: list[str] = Field([], description="In a batch: how its file was read")
    error: Problem | None = Field(None, description="Why it stopped, was cancelled or failed")
    updated: datetime = Field(default_factory=now)

    @property
    def ended(self) -> bool:
        return self.status in _ENDED


class Job(JobProgress):
    id: str
    kind: str = Field(description="batch, evaluation or calibration")
    name: str = Field(description="Of its file")
    owner: str
    created: datetime
    order: dict[str, Any] = Field(description="As it was given. Send it with `resumes` to go on")


class JobList(Frozen):
    jobs: list[Job] = Field(description="Newest first")
    next_before: int | None = Field(description="Pass it as `before` for the next page")


class JobRow(Frozen):
    """The latest case for one request."""

    key: str = Field(pattern=r"^[0-9a-f]{64}$", description="A hash of the request")
    case_id: Id
    status: str
    result: Result | None = None
    seconds: _Amount | None = None
    usd: _Amount = 0
    earlier_usd: _Amount = Field(0, description="What the request's earlier cases cost")


class JobRows(Frozen):
    rows: list[JobRow] = Field(description="A request comes again when its case moves on")
    after: int = Field(description="Pass it as `after` for what follows")
    more: bool = Field(description="The page is full")

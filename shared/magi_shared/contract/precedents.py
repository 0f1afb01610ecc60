"""Precedents: what people have decided, and what the recorder is asked about them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from magi_shared.contract.ballots import Name
from magi_shared.contract.base import Frozen, Strict, now
from magi_shared.contract.councils import Council
from magi_shared.contract.history import Form
from magi_shared.contract.request import Context, Filled, Id
from magi_shared.contract.result import Cited
from magi_shared.contract.trust import PrecedentFit, PrecedentRung

FORMAT = 1
MOST_PER_IMPORT, MOST_PER_PAGE = 500, 50


class Wording(Frozen):
    """As much of a case as is kept and compared."""

    question: str
    context: str = ""
    whole: bool = Field(True, description="No more than this was put to the council")

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.context}".strip()


class Precedent(Wording):
    """A case, and what a person said of it."""

    kind: Literal["precedent"] = "precedent"
    format: int = FORMAT
    id: str = Field(description="Its case's id, or `import:` and a hash")
    council: str
    owner: str
    source: str = Field(description="import, audit, ruling or volunteered")
    sampled: bool = Field(description="It counts as drawn at random, so it may test the others")
    answer: str = Field(description="approve, reject or an option")
    reason: str = ""
    group: str | None = None
    by: str
    ts: datetime = Field(default_factory=now)


class Dropped(Frozen):
    """It is a precedent no longer."""

    kind: Literal["dropped"] = "dropped"
    format: int = FORMAT
    id: str


class PastDecision(Strict):
    question: Filled
    context: Context = None
    answer: Name
    reason: str = Field("", max_length=10_000)
    group: Filled | None = Field(None, max_length=200, description="Shared by cases that are alike")


class PrecedentImport(Strict):
    precedents: list[PastDecision] = Field(min_length=1, max_length=MOST_PER_IMPORT)
    owner: Id | None = Field(None, description="Whose they are. By default, yours")


class Imported(Frozen):
    added: int
    unchanged: int


class PrecedentFilters(Form):
    q: Filled | None = Field(None, max_length=2000, description="The most alike come first")
    id: list[Annotated[str, Field(pattern=r"^[A-Za-z0-9_:-]{1,64}$")]] = Field(
        [], max_length=20, description="Only these. Repeatable"
    )
    limit: int = Field(20, ge=1, le=MOST_PER_PAGE)
    before: int | None = Field(None, ge=1, lt=2**63, description="The `next_before` of a page")


class ListedPrecedent(Precedent):
    similarity: float | None = Field(None, description="To `q`, up to 1")


class PrecedentPage(Frozen):
    precedents: list[ListedPrecedent]
    total: int
    unindexed: int = Field(description="Those that have yet to be embedded")
    fault: str | None = Field(description="Why none can be embedded at present")
    next_before: int | None


class PrecedentSearch(Frozen):
    council: str
    owner: str | None
    """Null for every owner's. It has no default, so that it cannot be forgotten."""
    wanted: PrecedentFilters


class Enquiry(Frozen):
    """A case that is about to be heard."""

    council: Council
    owner: str
    wording: Wording
    leave_out: str | None
    fit: PrecedentFit | None
    """Of the policy that applies."""
    may_decide: bool


class Agreed(Frozen):
    """What the nearest precedents say."""

    answer: str
    agreement: float


class Consulted(Frozen):
    """What came of an enquiry. It holds no precedent's words: those go when their case does."""

    cited: tuple[Cited, ...] = ()
    """Those that decide the case, or else those to show its seats."""
    ruling: Agreed | None = None
    fit: PrecedentFit | None = None
    """The one that the ruling went by."""
    fault: str | None = None
    """Why they could not be consulted."""
    outdated: str | None = None
    """How they differ from what the policy was fitted to."""


class FitRequest(Frozen):
    council: Council
    max_error: float
    risk: float


class PrecedentCalibration(Frozen):
    fit: PrecedentFit
    tried: PrecedentRung | None = Field(description="The threshold that passed, or that failed")
    declined: str | None = Field(description="too_few_labels, chance, error_too_high or barred")
    message: str


class PastCase(Frozen):
    """A labelled case: in its own words, or else by its id as a precedent."""

    id: str
    group: str
    wording: Wording | None


class LeftOverRequest(Frozen):
    council: Council
    owner: str
    fit: PrecedentFit
    cases: list[PastCase]


class LeftOver(Frozen):
    reaches_seats: list[bool]

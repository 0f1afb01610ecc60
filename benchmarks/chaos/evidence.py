"""What a run leaves behind. It is plain JSON, so the checks share no code with the product."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

Json = dict[str, Any]
Findings = Iterator[tuple[str, str]]
"""A case, and what is wrong with it."""

PERSONAS = ("MELCHIOR", "BALTHASAR", "CASPER")

Part = Literal["approve", "reject", "bad_key", "refusal", "hang"]
"""What the model does for one seat: a vote, or a way to fail."""


@dataclass(frozen=True)
class Plan:
    """One case, as it is meant to go."""

    case_id: str
    parts: dict[str, Part]
    rule: str = "majority"
    deadline_s: float = 180
    way: str = "socket"
    model_s: float = 0
    stream: bool = True
    hop_after: int | None = None
    """The client cuts its connection after this many events, and resumes on another gateway."""

    @property
    def question(self) -> str:
        return f"Should we ship <{self.case_id}>?"

    @property
    def request(self) -> Json:
        return {
            "case_id": self.case_id,
            "question": self.question,
            "rule": self.rule,
            "deadline_s": self.deadline_s,
        } | ({} if self.stream else {"stream": False})


@dataclass(frozen=True)
class Payment:
    payee: str
    amount: int
    seconds: float
    """How long the bank takes after it has paid: the time in which a kill cuts the call short."""
    voices: tuple[bool, ...]
    """What each of the people who race to answer will say."""

    @property
    def arguments(self) -> Json:
        return {"payee": self.payee, "amount": self.amount, "seconds": self.seconds}


@dataclass(frozen=True)
class Errand:
    """One task, as it is meant to go."""

    case_id: str
    payments: tuple[Payment, ...]
    hop_after: int | None = None
    people: int = 1
    """How many must approve each payment."""

    @property
    def request(self) -> Json:
        question = f"Settle <{self.case_id}>."
        agent = "teller" if self.people == 1 else "treasurer"
        return {"case_id": self.case_id, "question": question, "mode": "task", "agent": agent}


@dataclass(frozen=True)
class Spree:
    """A key with a daily cap, and the cases that it would ask for if nothing stopped it."""

    key: str
    cap_usd: float
    plans: tuple[Plan, ...]


GARBAGE = b"\xff not JSON"
LARGEST_MESSAGE = 64 << 10
"""The run sets this limit on the log, since no model can fill the default one."""


@dataclass(frozen=True)
class Poisoned:
    """A case with a message that can never be handled."""

    case_id: str
    subject: str | None
    """Where garbage is published while it runs. With none, its ruling is too large for NATS."""
    hop_after: None = None

    @property
    def request(self) -> Json:
        # No wrong clock is to end it first.
        return {"case_id": self.case_id, "question": f"<{self.case_id}>", "deadline_s": 7200}


@dataclass(frozen=True)
class Answer:
    """What one person said to an approval, and what the gateway told them."""

    approval_id: str
    approved: bool
    reason: str
    outcome: str
    person: int = 0


def seal(persona: str) -> str:
    """Marks all that the model says for a persona, so that it is known wherever it turns up."""
    return f"sealed-{persona[::-1].lower()}"


@dataclass(frozen=True)
class Call:
    """One call that the model saw."""

    case_id: str
    persona: str
    prompt: str
    """The system prompt and every message."""
    status: int
    at: float


@dataclass
class Transcript:
    """What one client got, over all its connections."""

    case_id: str
    """Or "*", for a client that follows every case."""
    events: list[Json] | None = None
    """None for a client that asked only for the result."""
    result: Json | None = None
    connections: int = 0
    gave_up: str | None = None


@dataclass(frozen=True)
class Blow:
    """A fault as it happened: from when it struck until its target was back."""

    kind: str
    target: str
    start: float
    end: float
    ahead_s: int = 0
    """Of a clock that was set wrong."""


@dataclass(frozen=True)
class Evidence:
    plans: dict[str, Plan]
    claimed: set[str]
    """The cases whose request is in the log."""
    events: list[Json]
    """Every event that the log has held, in order, each with its `seq`."""
    transcripts: list[Transcript]
    calls: list[Call]
    recorded: dict[str, Json]
    """What the recorder lists, by case."""
    blows: list[Blow] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)
    errands: dict[str, Errand] = field(default_factory=dict)
    answers: list[Answer] = field(default_factory=list)
    ledger: list[Json] = field(default_factory=list)
    """Each payment, as the MCP server noted it."""
    unasked: list[str] = field(default_factory=list)
    """Payees who were in the ledger before enough people had answered."""
    kept: dict[str, Transcript] = field(default_factory=dict)
    """Each case as it was read once more when the run was over, from the log or the archive."""
    archived: set[str] = field(default_factory=set)
    """The cases that had left the log by then."""
    overdue: list[str] = field(default_factory=list)
    """Those that had not, long after they were due."""
    sprees: list[Spree] = field(default_factory=list)
    poisoned: dict[str, Poisoned] = field(default_factory=dict)
    misfires: list[str] = field(default_factory=list)
    """Faults that could not strike as they were meant to."""

    @cached_property
    def stories(self) -> dict[str, list[Json]]:
        """Each case's events, up to its first `case_closed`."""
        stories: dict[str, list[Json]] = defaultdict(list)
        for event in self.events:
            story = stories[event["case_id"]]
            if not story or story[-1]["type"] != "case_closed":
                story.append(event)
        return dict(stories)

    @cached_property
    def results(self) -> dict[str, Json]:
        ends = (story[-1] for story in self.stories.values())
        return {end["case_id"]: end["data"] for end in ends if end["type"] == "case_closed"}

    @cached_property
    def calls_by_seat(self) -> dict[tuple[str, str], list[Call]]:
        calls = defaultdict(list)
        for call in self.calls:
            calls[call.case_id, call.persona].append(call)
        return dict(calls)

    @cached_property
    def payees(self) -> set[str]:
        return {call["payee"] for call in self.ledger}

    def of_type(self, case_id: str, type: str) -> list[Json]:
        return [event for event in self.stories.get(case_id, ()) if event["type"] == type]

"""The evidence on disk: a file of JSON lines for each kind, written as the run goes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from benchmarks.chaos.evidence import (
    Answer,
    Blow,
    Call,
    Errand,
    Evidence,
    Json,
    Plan,
    Poisoned,
    Spree,
    Transcript,
)

T = TypeVar("T")

Kind = Literal[
    "answers",
    "archived",
    "blows",
    "calls",
    "claimed",
    "crashes",
    "errands",
    "events",
    "kept",
    "ledger",
    "misfires",
    "overdue",
    "plans",
    "poisoned",
    "recorded",
    "sprees",
    "transcripts",
    "unasked",
    "watched",
]


class Journal:
    def __init__(self, folder: Path, closing: ExitStack) -> None:
        self.folder, self._closing = folder, closing
        self._files: dict[Kind, BinaryIO] = {}

    def note(self, kind: Kind, *items: object) -> None:
        if kind not in self._files:
            file = (self.folder / f"{kind}.jsonl").open("ab")
            self._files[kind] = self._closing.enter_context(file)
        self._files[kind].writelines(to_json(item) + b"\n" for item in items)


@contextmanager
def journal_in(folder: Path) -> Iterator[Journal]:
    folder.mkdir()
    with ExitStack() as closing:
        yield Journal(folder, closing)


def read_evidence(folder: Path) -> Evidence:
    """An event is held in memory once, however many clients got it as it was stored."""

    def each(kind: Kind, shape: type[T]) -> Iterator[T]:
        if (file := folder / f"{kind}.jsonl").exists():
            with file.open("rb") as lines:
                yield from map(TypeAdapter(shape).validate_json, lines)

    stored = {event["seq"]: event for event in each("events", Json)}

    def shared(event: Json) -> Json:
        return stored[event["seq"]] if stored.get(event["seq"]) == event else event

    def transcripts(kind: Kind) -> Iterator[Transcript]:
        for transcript in each(kind, Transcript):
            transcript.events = transcript.events and [*map(shared, transcript.events)]
            yield transcript

    watched = Transcript("*", [*map(shared, each("watched", Json))])
    return Evidence(
        plans={plan.case_id: plan for plan in each("plans", Plan)},
        claimed=set(each("claimed", str)),
        events=list(stored.values()),
        transcripts=[*transcripts("transcripts"), watched],
        calls=list(each("calls", Call)),
        recorded={row["case_id"]: row for row in each("recorded", Json)},
        blows=list(each("blows", Blow)),
        crashes=list(each("crashes", str)),
        errands={errand.case_id: errand for errand in each("errands", Errand)},
        answers=list(each("answers", Answer)),
        ledger=list(each("ledger", Json)),
        unasked=list(each("unasked", str)),
        kept={transcript.case_id: transcript for transcript in transcripts("kept")},
        archived=set(each("archived", str)),
        overdue=list(each("overdue", str)),
        sprees=list(each("sprees", Spree)),
        poisoned={case.case_id: case for case in each("poisoned", Poisoned)},
        misfires=list(each("misfires", str)),
    )

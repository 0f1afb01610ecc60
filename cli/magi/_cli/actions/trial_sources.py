"""Where trials come from: recorded votes, people's labels, or asking a council now."""

import asyncio
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from magi._cli.actions import labels
from magi._cli.actions.catalogue import councils_of
from magi._cli.exits import Exit
from magi._cli.options import CouncilFlags
from magi._cli.session.batch_run import BatchOptions, run_batch
from magi._cli.session.local_services import council_of
from magi._cli.table_options import LabelledFlags
from magi._cli.views.terminal import complain, err, plain
from magi_shared.batch.columns import ruling_in
from magi_shared.batch.journal import journal_at
from magi_shared.batch.labelled_cases import LabelledCases
from magi_shared.batch.questions import Questions, shared_fields
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal, quote
from magi_shared.contract.request import Request, to_request
from magi_shared.contract.seats import Stage
from magi_shared.evaluation.trials import Trial
from magi_shared.tables.table import Table

_FAULTS_SHOWN = 20
_STAGE = re.compile(r"\s*([^@,\s][^@]*)(?:@\s*(0?\.\d+)\s*)?")

Cases = list[tuple[Request, Trial]]


@dataclass(frozen=True)
class CouncilSpec:
    """Who rules: columns of recorded votes, or a council."""

    seats: str | None = None
    council: str | None = None
    rule: str | None = None
    on_split: str | None = None
    deadline: float | None = None
    ballot: dict[str, Any] = field(default_factory=dict)
    stages: tuple[Stage, ...] = ()
    """Of the columns of recorded votes."""

    def fields(self) -> dict[str, Any]:
        return shared_fields(
            council=self.council,
            rule=self.rule,
            on_split=self.on_split,
            deadline_s=self.deadline,
            **self.ballot,
        )

    def request(self) -> Request:
        return to_request(self.fields() | {"question": "?"})

    def of_council(self, name: str) -> "CouncilSpec":
        """Any but the default has a ballot of its own."""
        ballot = self.ballot if name.strip().lower() == "default" else {}
        return CouncilSpec(council=name, deadline=self.deadline, ballot=ballot)

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.council or "default", self.rule, self.on_split)))


@dataclass
class TrialSource(ABC):
    """It keeps what the user should be told beside the figures."""

    run: BatchOptions
    ask_again: bool
    name: str = "People's labels"
    notes: list[str] = field(default_factory=list)
    bad_rows: int = 0
    failed: int = 0
    _journals: list[Path] = field(default_factory=list)

    @abstractmethod
    def trials(self, spec: CouncilSpec) -> tuple[str, list[Trial]]:
        """What to call the panel, and its trials."""

    @abstractmethod
    def rival(self, spec: CouncilSpec, named: str) -> tuple[str, list[Trial]]:
        """The same, of another panel on the same cases."""

    def close(self, failures: Sequence[str]) -> int:
        """Say what went wrong, and give the exit code. Missing cases never pass for a verdict."""
        # A finished evaluation is not resumed: next time, the council may have changed.
        for path in self._journals:
            path.unlink(missing_ok=True)
        for note in self.notes:
            complain(note)
        if self.bad_rows:
            complain(f"Rows left out: {self.bad_rows:,}")
        if self.failed:
            complain(f"Cases with no decision, which count as not right: {self.failed:,}")
        for failure in failures:
            complain(failure)
        if self.failed:
            return Exit.NO_DECISION
        return Exit.BAD_INPUT if self.bad_rows else int(bool(failures))

    def _ask(self, spec: CouncilSpec, cases: Cases) -> tuple[str, list[Trial]]:
        folder = self.run.settings.data_dir / "evaluations"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        named = hashlib.sha256(repr([trial.key for _, trial in cases]).encode()).hexdigest()
        # Both councils of a comparison share it, and so share the cap on cost.
        self._journals.append(path := folder / f"{named[:16]}.journal")
        trials = []
        with journal_at(path, self.run.settings.model) as journal:
            requests = enumerate(request for request, _ in cases)
            if stopped := run_batch(self.run, journal, requests, spec.name):
                raise Refusal("unavailable", f"{stopped}. What has been ruled on is kept")
            for place, (request, trial) in enumerate(cases):
                if not (answered := journal.answer(request)):
                    raise Refusal("unavailable", "Not every case was asked. Run this again")
                result, final = answered.result, ruling_in(answered.result)
                if result.status in ("failed", "cancelled"):
                    self.failed += 1
                    self._note(
                        f"No decision: {result.error.message if result.error else 'cancelled'}"
                    )
                usd = result.usage.cost_usd if place == answered.row else 0
                ruled = trial.ruled(final) if final else trial
                trials.append(replace(ruled, usd=usd, seconds=answered.seconds))
        return spec.name, trials

    def _council(self, spec: CouncilSpec) -> Council:
        request, run = spec.request(), self.run
        councils = asyncio.run(councils_of(run.settings, own_files=run.own_files))
        return council_of(request, councils).adjusted_for(request)

    def _note(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < _FAULTS_SHOWN:
            self.notes.append(note)


class FileSource(TrialSource):
    def __init__(self, run: BatchOptions, ask_again: bool, labelled: LabelledCases) -> None:
        super().__init__(run, ask_again, labelled.table.path.name)
        self._labelled = labelled

    def trials(self, spec: CouncilSpec) -> tuple[str, list[Trial]]:
        labelled = self._labelled
        if not self._is_recorded(spec):
            labelled.terms = self._council(spec)
            found = self._ask(spec, self._cases(spec))
        elif labelled.batched and not (spec.seats or spec.rule):
            trials = labelled.as_ruled()
            found = next((t.council for t in trials if t.council), "council"), trials
        else:
            if spec.seats is None:
                seats = labelled.seats
                err.print(plain(f"Counting the votes of {', '.join(seats)}.", "dim"))
            else:
                seats = [seat.strip() for seat in spec.seats.split(",") if seat.strip()]
            trials = labelled.counted(seats, spec.request().rule, spec.stages)
            found = "in stages" if spec.stages else "council", trials
        self.bad_rows = len(labelled.faults)
        for number, fault in sorted(labelled.faults.items()):
            self._note(f"Row {number}: {fault}")
        if not found[1]:
            why = self.notes[0] if self.notes else "None passes --where"
            raise Refusal("invalid_request", f"{self.name} has no row that can be used. {why}")
        return found

    def rival(self, spec: CouncilSpec, named: str) -> tuple[str, list[Trial]]:
        if not self._labelled.questions or self._labelled.has_seat(named.partition(",")[0]):
            return named, self.trials(CouncilSpec(seats=named, rule=spec.rule, ballot=spec.ballot))[
                1
            ]
        return self.trials(spec.of_council(named))

    def _is_recorded(self, spec: CouncilSpec) -> bool:
        another = spec.council and not self._labelled.was_ruled_by(spec.council)
        asks = bool(self.ask_again or another or spec.on_split or "rubric" in spec.ballot)
        if asks and spec.seats is not None:
            message = "--seats counts recorded votes, and asks no council. Give one or the other"
            raise Refusal("invalid_request", message)
        # Beside questions, a lone column of verdicts is more likely a past decision than a seat.
        fewest = 2 if self._labelled.questions and not self._labelled.batched else 1
        return not asks and (spec.seats is not None or len(self._labelled.seats) >= fewest)

    def _cases(self, spec: CouncilSpec) -> Cases:
        labelled, fields, cases = self._labelled, spec.fields(), []
        if not labelled.questions:
            message = (
                f"{self.name} has no column named 'question' to put to a council. Name one with "
                "--question-column, or name the columns of recorded votes with --seats"
            )
            raise Refusal("invalid_request", message)
        for row, trial in labelled.cases():
            if isinstance(request := labelled.questions.request(row, fields), str):
                labelled.faults[row.number] = request
            else:
                cases.append((request, trial))
        return cases


class PeopleSource(TrialSource):
    def __init__(
        self, run: BatchOptions, ask_again: bool, spec: CouncilSpec, every_label: bool
    ) -> None:
        super().__init__(run, ask_again)
        every = asyncio.run(labels.labels_of(run.settings, spec.council or "default"))
        # Requests may put any ballot to the default council, and the answers cannot be mixed.
        wanted = self._council(spec) if spec.request().council == "default" else None
        given = [label for label in every if not wanted or labels.is_of_ballot(label, wanted)]
        if others := len(every) - len(given):
            self._note(f"Labels left out because they are of another ballot: {others:,}")
        self._labels = [label for label in given if every_label or label.sampled]
        if picked := len(given) - len(self._labels):
            self._note(
                f"Labels left out because their cases were not drawn at random: {picked:,}. "
                "If nobody chose which cases to label, pass --all-labels"
            )

    def trials(self, spec: CouncilSpec) -> tuple[str, list[Trial]]:
        if self.ask_again or spec.rule or spec.on_split:
            return self._again(spec)
        return spec.name, [labels.trial_of(label) for label in self._labels]

    def rival(self, spec: CouncilSpec, named: str) -> tuple[str, list[Trial]]:
        return self._again(spec.of_council(named))

    def _again(self, spec: CouncilSpec) -> tuple[str, list[Trial]]:
        material = asyncio.run(labels.material_of(self.run.settings, self._labels))
        requests = (to_request(asked | spec.fields()) for asked in material)
        return self._ask(spec, list(zip(requests, map(labels.unruled, self._labels), strict=True)))


def open_source(
    file: Path | None, given: LabelledFlags, flags: CouncilFlags
) -> tuple[TrialSource, CouncilSpec]:
    if given.seats and given.stage:
        raise Refusal("invalid_request", "Give --seats or --stage, and not both")
    stages = tuple(map(_stage, given.stage or ()))
    seats = ",".join(seat for stage in stages for seat in stage.seats) if stages else given.seats
    asking = given.council, given.rule, given.on_split, given.deadline
    spec = CouncilSpec(seats, *asking, given.ballot_fields(), stages)
    if spec.request().options and any(stage.approve_above is not None for stage in stages):
        raise Refusal("invalid_request", "A choice approves nothing, so no stage can screen it")
    run = BatchOptions(
        flags.settings, given.concurrency, given.max_cost, flags.own_files, trial=True
    )
    ask_again = given.ask_again or bool(flags.model) or flags.own_files
    label, question, context = given.label_column, given.question_column, given.context_column
    if not file:
        if seats or given.where or given.group or given.sheet or context:
            message = "--seats, --where, --group and the options for columns need a FILE"
            raise Refusal("invalid_request", message)
        return PeopleSource(run, ask_again, spec, given.all_labels), spec
    table = Table(file, label, given.sheet)
    asks = question != "question" or context or table.find(question) is not None
    questions = Questions(table, question, context) if asks else None
    cases = LabelledCases(table, label, questions, given.where or (), given.group, spec.request())
    return FileSource(run, ask_again, cases), spec


def _stage(typed: str) -> Stage:
    if not (found := _STAGE.fullmatch(typed)):
        raise Refusal("invalid_request", f"--stage takes A,B or A,B@0.9, and not {quote(typed)}")
    seats = tuple(seat.strip() for seat in found[1].split(",") if seat.strip())
    return Stage(seats=seats, approve_above=found[2] and float(found[2]))

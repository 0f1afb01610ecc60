"""Labelled cases in a table, with or without the votes on them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic_core import from_json, to_json

from magi_shared.batch import columns, verdict_words
from magi_shared.batch.questions import Questions
from magi_shared.batch.verdict_words import Answers
from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.councils import MAX_SEATS, MEDIAN_NEEDS_ORDER, Council
from magi_shared.contract.errors import Problem, Refusal, quote
from magi_shared.contract.result import Vote
from magi_shared.contract.seats import Seat, Stage
from magi_shared.contract.trust import Strength
from magi_shared.domain.ballots.kind import Marks
from magi_shared.domain.precedents import text_of
from magi_shared.domain.tally import count_in_stages
from magi_shared.evaluation.trials import Trial
from magi_shared.tables.rows import Row, plain_name
from magi_shared.tables.table import Table

_NOT_RECORDED = Problem(code="unavailable", message="No vote was recorded")


class LabelledCases:
    """`faults` gathers the rows that cannot be used, by number."""

    def __init__(
        self,
        table: Table,
        label: str,
        questions: Questions | None,
        where: Sequence[str],
        group: str | None,
        terms: BallotTerms,
    ) -> None:
        self.table, self.questions = table, questions
        self.faults: dict[int, str] = {}
        self._label = table.require(label)
        self._group = table.require(group) if group else None
        self._where = [_condition(table, text) for text in where]
        self.terms = terms
        self._voting = self._vote_columns()
        if not terms.options and table.find(f"{columns.PREFIX}council_choice") is not None:
            self.terms = self._options_of_the_batch()
        self.batched = table.find(f"{columns.PREFIX}council_verdict") is not None

    @property
    def seats(self) -> list[str]:
        """The columns that look like recorded votes."""
        return list(self._voting)

    @property
    def own_columns(self) -> list[int | None]:
        """Those that say what is right, what was voted, and which rows count."""
        wanted = (column for column, _ in self._where)
        return [self._label, self._group, *wanted, *self._voting.values()]

    def was_ruled_by(self, council: str) -> bool:
        column = self.table.find(f"{columns.PREFIX}council")
        return {row.text(column).lower() for row in self.table.rows()} - {""} == {council.lower()}

    def has_seat(self, name: str) -> bool:
        return plain_name(name) in map(plain_name, (*self._voting, *self.table.columns.values()))

    def cases(self) -> Iterator[tuple[Row, Trial]]:
        """Before any council has ruled."""
        seen, answers = Counter[str](), Answers(self.terms.option_names)
        read = self._label, self._group, *(self.questions.columns if self.questions else ())
        for row in self.table.rows():
            try:
                if not all(_holds(row, *condition) for condition in self._where):
                    continue
                _check(row, *read)
                truth = answers.side(row.text(self._label), "label")
            except verdict_words.BadCell as fault:
                self.faults[row.number] = str(fault)
                continue
            asked = self.questions.asked_in(row) if self.questions else {}
            case = _digest(asked or self._identity(row))
            seen[case] += 1
            key = _digest([case, truth, seen[case]])
            # The same question twice is one piece of evidence.
            group = row.text(self._group).casefold() or (case if asked else key)
            text = text_of(asked.get("question", ""), asked.get("context", "")) if asked else None
            yield row, Trial(key, group, truth, text=text)

    def reasons_in(self, row: Row, seats: Iterable[str]) -> dict[str, str]:
        """From a batch's columns, or from `SEAT_reason`."""
        prefix = columns.PREFIX if self.batched else ""
        return {seat: row.text(self.table.find(f"{prefix}{seat}_reason")) for seat in seats}

    def counted(self, seats: Sequence[str], rule: str, stages: Sequence[Stage] = ()) -> list[Trial]:
        """The recorded votes of these seats, counted afresh."""
        if not 0 < len(set(map(plain_name, seats))) == len(seats) <= MAX_SEATS:
            raise Refusal("invalid_request", f"Name 1 to {MAX_SEATS} seats, each of them once")
        known = {plain_name(seat): column for seat, column in self._voting.items()}
        found = {
            s: known[n] if (n := plain_name(s)) in known else self.table.require(s) for s in seats
        }
        if self._label in found.values():
            raise Refusal("invalid_request", "The column of labels cannot be a seat")
        stated = {seat: self.table.find(f"{seat}_confidence") for seat in seats}
        chairs = [Seat(name=seat, agent=seat) for seat in seats]
        fields = {"seats": chairs, "rule": rule, "stages": stages} | self.terms.terms()
        council, answers = Council.model_validate(fields), Answers(self.terms.option_names)
        if rule == "median" and not council.ordered:
            raise Refusal("invalid_request", MEDIAN_NEEDS_ORDER)

        def cast(row: Row, seat: str) -> Vote:
            _check(row, found[seat], stated[seat])
            if not (side := answers.vote(row.text(found[seat]), f"vote of {seat}")):
                return Vote.abstention(seat, None, _NOT_RECORDED)
            sure = verdict_words.number(row.unformatted(stated[seat]), f"{seat}_confidence", 1)
            marks = Marks(verdict="choose", choice=side) if council.options else Marks(verdict=side)
            return Vote(**marks, agent_name=seat, confidence=sure, reasoning="", model=None)

        def count(row: Row, trial: Trial) -> Trial:
            final = count_in_stages(council, [cast(row, seat) for seat in seats])
            return replace(trial.ruled(final), council=None, sha256=None)

        return self._each(count)

    def as_ruled(self) -> list[Trial]:
        """From a batch's output, whose council may have had weights, vetoes and debates."""
        ruling = "council_choice" if self.terms.options else "council_verdict"
        names = "status", ruling, "agreement", "confidence", "cost_usd", "seconds"
        answers = Answers(self.terms.option_names)
        at = {n: self.table.find(columns.PREFIX + n) for n in (*names, "council", "council_sha256")}

        def read(row: Row, trial: Trial) -> Trial:
            _check(row, *at.values(), *self._voting.values())
            said = {name: row.unformatted(column) for name, column in at.items()}
            if plain_name(said["status"]) in ("pending", "invalid"):
                raise verdict_words.BadCell("The batch has not ruled on it")
            agreement, sure = (
                verdict_words.number(said[n], n, 1) for n in ("agreement", "confidence")
            )
            verdict = answers.vote(said[ruling], "council's verdict")
            cast = {seat: row.text(column) for seat, column in self._voting.items()}
            not_asked = tuple(seat for seat, text in cast.items() if text == columns.NOT_ASKED)
            return replace(
                trial,
                verdict=verdict,
                votes={
                    seat: answers.vote(text, f"vote of {seat}") or "abstain"
                    for seat, text in cast.items()
                    if text and seat not in not_asked
                },
                not_asked=not_asked,
                order=tuple(answers.options) if self.terms.ordered else (),
                strength=Strength(agreement=agreement, confidence=sure or 0) if agreement else None,
                council=said["council"].lower() or None,
                sha256=said["council_sha256"].lower() or None,
                usd=verdict_words.number(said["cost_usd"], "cost"),
                seconds=verdict_words.number(said["seconds"], "time"),
            )

        return self._each(read)

    def _each(self, ruled: Callable[[Row, Trial], Trial]) -> list[Trial]:
        trials = []
        for row, trial in self.cases():
            try:
                trials.append(ruled(row, trial))
            except verdict_words.BadCell as fault:
                self.faults[row.number] = str(fault)
        return trials

    def _vote_columns(self) -> dict[str, int]:
        named = self.table.columns.items()
        ours = {m[1].upper(): c for c, n in named if (m := columns.VOTE.fullmatch(plain_name(n)))}
        if ours:
            return ours
        filled, verdicts = Counter[int](), Counter[int]()
        answers = Answers(self.terms.option_names)
        for row in self.table.rows():
            filled.update(filter(row.text, row.cells))
            verdicts.update(column for column in row.cells if answers.is_named(row.text(column)))
        # A low bar: a seat with many bad cells must be reported, and not quietly lose its place.
        return {n: c for c, n in named if n and c != self._label and 10 * verdicts[c] > filled[c]}

    def _options_of_the_batch(self) -> BallotTerms:
        """It lists them if they are ordered. Any others are known by the votes and the labels."""
        order, names = self.table.find(f"{columns.PREFIX}order"), dict[str, str]()
        try:
            if listed := next(filter(None, (row.text(order) for row in self.table.rows())), None):
                return BallotTerms(options=from_json(listed), ordered=True)
            for column in (*self._voting.values(), self._label):
                for text in (row.text(column).removeprefix("'") for row in self.table.rows()):
                    if text not in ("", "abstain", columns.NOT_ASKED):
                        names.setdefault(plain_name(text), text)
            return BallotTerms.model_validate({"options": list(names.values())})
        except ValueError:
            message = (
                f"The options cannot be told from {self.table.path.name}. Give each with --option"
            )
            raise Refusal("invalid_request", message) from None

    def _identity(self, row: Row) -> list[str]:
        """With no question, a case is known by all its cells that are no part of a ruling."""
        ruling = {self._label, *self._voting.values()}
        return [
            row.text(column)
            for column, name in self.table.columns.items()
            if column not in ruling and not columns.is_ours(name)
            if not plain_name(name).endswith("_confidence")
        ]


def _condition(table: Table, text: str) -> tuple[int, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Refusal("invalid_request", f"--where takes COLUMN=VALUE, and not {quote(text)}")
    return table.require(name), plain_name(value)


def _holds(row: Row, column: int, wanted: str) -> bool:
    _check(row, column)
    return wanted in map(plain_name, (row.text(column), row.unformatted(column)))


def _check(row: Row, *read: int | None) -> None:
    if fault := row.fault_in(*read):
        raise verdict_words.BadCell(fault)


def _digest(content: object) -> str:
    return hashlib.sha256(to_json(content)).hexdigest()[:16]

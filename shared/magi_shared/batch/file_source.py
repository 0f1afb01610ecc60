"""Trials from a table of labelled cases."""

import asyncio
from pathlib import Path

from magi_shared.batch.columns import PREFIX, ruling_in
from magi_shared.batch.labelled_cases import LabelledCases
from magi_shared.batch.questions import Questions
from magi_shared.batch.sources import (
    Cases,
    CouncilSpec,
    Panel,
    Server,
    TrialSource,
    mistake,
    reasons_of,
)
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import LabelledOrder
from magi_shared.evaluation.report import Mistake
from magi_shared.tables.table import Table


class FileSource(TrialSource):
    def __init__(self, order: LabelledOrder, path: Path, server: Server | None) -> None:
        super().__init__(order.ask_again, path.name, server)
        label, question, context = order.label_column, order.question_column, order.context_column
        table = Table(path, label, order.sheet, order.encoding)
        asks = question != "question" or context or table.find(question) is not None
        questions = Questions(table, question, context) if asks else None
        terms = CouncilSpec.of(order).request()
        self.labelled = LabelledCases(table, label, questions, order.where, order.group, terms)

    def asks(self, spec: CouncilSpec) -> bool:
        labelled, fields = self.labelled, spec.fields
        another = "council" in fields and not labelled.was_ruled_by(fields["council"])
        if self.ask_again or another or "on_split" in fields or "rubric" in fields:
            if spec.seats is not None:
                why = "--seats counts recorded votes, and asks no council. Give one or the other"
                raise Refusal("invalid_request", why)
            return True
        # Beside questions, a lone column of verdicts is more likely a past decision than a seat.
        fewest = 2 if labelled.questions and not labelled.batched else 1
        return spec.seats is None and len(labelled.seats) < fewest

    def rival(self, spec: CouncilSpec, named: str) -> CouncilSpec:
        if not self.labelled.questions or self.labelled.has_seat(named.partition(",")[0]):
            return spec.of_seats(named)
        return spec.of_council(named)

    async def panel(self, spec: CouncilSpec) -> Panel:
        if await asyncio.to_thread(self.asks, spec):
            council = await self._council(spec)
            self.labelled.terms = council.adjusted_for(spec.request())
            found = await self._ask(spec, council, await asyncio.to_thread(self._cases, spec))
            told = self.require_questions().notes(*self.labelled.own_columns)
        else:
            found = await asyncio.to_thread(self._recorded, spec)
            told = self.labelled.table.notes
        self.bad_rows = len(self.labelled.faults)
        for number, fault in sorted(self.labelled.faults.items()):
            self._note(f"Row {number}: {fault}")
        if not found.trials:
            why = self.notes[0] if self.notes else "None passes --where"
            raise Refusal("invalid_request", f"{self.name} has no row that can be used. {why}")
        self.notes += [note for note in told if note not in self.notes]
        return found

    async def mistakes(self, panel: Panel) -> list[Mistake]:
        return await asyncio.to_thread(self._mistakes, panel)

    def _mistakes(self, panel: Panel) -> list[Mistake]:
        labelled, found = self.labelled, []
        wrong = {trial.key: trial for trial in panel.trials if not trial.right}
        ids = labelled.table.find(f"{PREFIX}case_id")
        for row, case in labelled.cases() if wrong else ():
            if not (trial := wrong.get(case.key)):
                continue
            asked = labelled.questions.asked_in(row) if labelled.questions else {}
            if result := panel.asked.get(case.key):
                reasons, case_id = reasons_of(ruling_in(result)), result.case_id
            else:
                reasons, case_id = labelled.reasons_in(row, trial.votes), row.text(ids)
            question = asked.get("question", "")
            found.append(mistake(trial, question, reasons, row.number, case_id or None))
        return found

    def _recorded(self, spec: CouncilSpec) -> Panel:
        labelled = self.labelled
        if labelled.batched and not (spec.seats or "rule" in spec.fields):
            trials = labelled.as_ruled()
            return Panel(next((t.council for t in trials if t.council), "council"), trials)
        if spec.seats is None:
            seats = self.counted = labelled.seats
        else:
            seats = [seat.strip() for seat in spec.seats.split(",") if seat.strip()]
        trials = labelled.counted(seats, spec.request().rule, spec.stages)
        return Panel("in stages" if spec.stages else "council", trials)

    def _cases(self, spec: CouncilSpec) -> Cases:
        labelled, questions, cases = self.labelled, self.require_questions(), []
        for row, trial in labelled.cases():
            if isinstance(request := questions.request(row, spec.fields), str):
                labelled.faults[row.number] = request
            else:
                cases.append((request, trial))
        return cases

    def require_questions(self) -> Questions:
        if not self.labelled.questions:
            message = (
                f"{self.name} has no column named 'question' to put to a council. Name one with "
                "--question-column, or name the columns of recorded votes with --seats"
            )
            raise Refusal("invalid_request", message)
        return self.labelled.questions

"""Trials from the labels that people have given."""

from dataclasses import replace

from magi_shared.batch.columns import ruling_in
from magi_shared.batch.sources import (
    CouncilSpec,
    LabelReader,
    Panel,
    Server,
    TrialSource,
    mistake,
    reasons_of,
)
from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.jobs import PEOPLES_LABELS, LabelledOrder
from magi_shared.contract.request import Request, to_request
from magi_shared.contract.trust import Label
from magi_shared.evaluation.report import Mistake
from magi_shared.evaluation.trials import Trial


class LabelSource(TrialSource):
    def __init__(self, order: LabelledOrder, server: Server | None) -> None:
        super().__init__(order.ask_again, PEOPLES_LABELS, server)
        self._order = order
        self._labels: list[Label] | None = None

    def asks(self, spec: CouncilSpec) -> bool:
        return spec.rival or self.ask_again or "rule" in spec.fields or "on_split" in spec.fields

    def rival(self, spec: CouncilSpec, named: str) -> CouncilSpec:
        return spec.of_council(named)

    async def panel(self, spec: CouncilSpec) -> Panel:
        labels = await self.labels()
        if not self.asks(spec):
            ruled = [
                replace(_unruled(each).ruled(each.final), usd=each.cost_usd) for each in labels
            ]
            return Panel(spec.name, ruled)
        cases = [
            (to_request(await self.server.material(label.case_id) | spec.fields), _unruled(label))
            for label in labels
        ]
        return await self._ask(spec, await self._council(spec), cases)

    async def mistakes(self, panel: Panel) -> list[Mistake]:
        questions, found = {label.case_id: label.question for label in await self.labels()}, []
        for trial in (trial for trial in panel.trials if not trial.right):
            # A label holds none of its ruling's prose.
            result = panel.asked.get(trial.key) or await self.server.result(trial.key)
            reasons = reasons_of(ruling_in(result)) if result else {}
            case_id = result.case_id if result else trial.key
            found.append(mistake(trial, questions[trial.key], reasons, None, case_id))
        return found

    async def labels(self) -> list[Label]:
        """Read once, so that both councils of a comparison get the same."""
        if self._labels is None:
            request, every = CouncilSpec.of(self._order).request(), self._order.all_labels
            self._labels, notes = await usable_labels(self.server, request, every=every)
            self.notes += notes
        return self._labels


async def usable_labels(
    reader: LabelReader, request: Request, *, every: bool
) -> tuple[list[Label], list[str]]:
    """Those of the request's council that it can be measured on, and what to say of the others."""
    given = found = await reader.labels(request.council)
    notes = []
    # Requests may put any ballot to the default council, and the answers cannot be mixed.
    if request.council == "default":
        wanted = (await reader.council(request.council)).adjusted_for(request)
        given = [label for label in found if _is_of_ballot(label, wanted)]
    if others := len(found) - len(given):
        notes.append(f"Labels left out because they are of another ballot: {others:,}")
    usable = [label for label in given if every or label.sampled]
    if picked := len(given) - len(usable):
        notes.append(
            f"Labels left out because their cases were not drawn at random: {picked:,}. "
            "If nobody chose which cases to label, pass --all-labels"
        )
    return usable, notes


def _is_of_ballot(label: Label, terms: BallotTerms) -> bool:
    sat = label.final.council or BallotTerms()
    return (sat.option_names, sat.rubric) == (terms.option_names, terms.rubric)


def _unruled(label: Label) -> Trial:
    return Trial(label.case_id, label.request_sha256, label.answer)

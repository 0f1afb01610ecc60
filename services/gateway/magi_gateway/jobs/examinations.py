"""An evaluation or a calibration. Importing this imports SciPy."""

from collections.abc import Sequence

from magi_gateway.application.policies import set_policy
from magi_gateway.jobs.reading import Reader
from magi_gateway.jobs.row_runner import RowRunner
from magi_gateway.jobs.workspace import Workspace, in_thread
from magi_shared.batch import examining
from magi_shared.batch.journal import Answered, BatchJournal
from magi_shared.batch.scheduler import Stopped
from magi_shared.contract.councils import Council
from magi_shared.contract.jobs import CalibrationOrder, EvaluationOrder
from magi_shared.contract.request import Request
from magi_shared.contract.trust import Fit, PolicyRequest
from magi_shared.evaluation.fitting import Calibration
from magi_shared.evaluation.report import JobReport
from magi_shared.evaluation.trials import Trial
from magi_shared.stores.ladder import calibrate_council


async def examine(
    order: EvaluationOrder | CalibrationOrder,
    place: Workspace,
    runner: RowRunner,
    candidate: Council | None,
) -> JobReport:
    server, path = _JobServer(runner, place.journal), place.files.get(order.file or "")
    source = await in_thread(lambda: examining.open_source(order, path, server))
    if isinstance(order, CalibrationOrder):
        return await examining.calibrate(source, order)
    earlier = place.files.get(order.baseline or "")
    baseline = await in_thread(lambda: examining.read_baseline(earlier)) if earlier else None
    return await examining.evaluate(source, order, baseline, candidate)


class _JobServer(Reader):
    def __init__(self, runner: RowRunner, journal: BatchJournal) -> None:
        super().__init__(runner.warrant.service, runner.warrant.caller)
        self._runner, self._journal = runner, journal

    async def has_council(self, name: str) -> bool:
        return await self._service.bus.councils.find(name) is not None

    async def ask(
        self, requests: Sequence[Request], council: Council, *, candidate: bool
    ) -> list[Answered]:
        await self._runner.run(self._journal, enumerate(requests), council, candidate=candidate)
        answers = await in_thread(lambda: list(filter(None, map(self._journal.answer, requests))))
        if len(answers) < len(requests):
            raise Stopped("unavailable", "Not every case was asked. Run this again")
        return answers

    async def calibrate(
        self, council: str, trials: Sequence[Trial], max_error: float, confidence: float
    ) -> Calibration:
        # A batch's output may be of a council that this server does not have.
        bus = self._service.bus
        found = await bus.councils.find(council) or Council(name=council)
        return await calibrate_council(
            bus, found, self._caller.owner, trials, max_error, confidence
        )

    async def set_policy(self, council: str, fit: Fit, audit_rate: float) -> None:
        await self._runner.warrant.check()
        wanted = PolicyRequest(fit=fit, audit_rate=audit_rate)
        await set_policy(self._service, self._caller, council, wanted)

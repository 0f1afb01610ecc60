"""A batch: ruling on its rows, and writing them out."""

from pathlib import Path
from typing import Any

from magi_gateway.jobs.row_runner import RowRunner
from magi_gateway.jobs.workspace import Workspace, in_thread, workspace_of
from magi_shared.batch.output import write_rulings
from magi_shared.batch.questions import Questions, fields_of
from magi_shared.batch.scheduler import Stopped
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import BatchOrder
from magi_shared.contract.request import to_request
from magi_shared.stores.jobs import JobStore, StoredJob
from magi_shared.tables.writing import check_destination


async def run_batch(
    order: BatchOrder, place: Workspace, runner: RowRunner, said: dict[str, Any]
) -> None:
    """`said` gets how the batch stands, also if it stops short."""
    fields, councils = fields_of(order), runner.warrant.service.bus.councils
    questions = await in_thread(lambda: Questions.of(order, place.files[order.file]))
    runner.notes = questions.notes()
    council = await councils.named(to_request(fields | {"question": "?"}).council)

    def count() -> None:
        found = write_rulings(None, questions, fields, place.journal)
        said.update(summary=str(found), rows=dict(found.rows), faults=found.faults)
        said["failed"] = found.rows["failed"]

    try:
        await runner.run(place.journal, questions.requests(fields), council)
    except (Stopped, Refusal):
        await in_thread(count)
        raise
    await in_thread(count)


async def write_output(store: JobStore, job: StoredJob, path: Path) -> None:
    """With the rulings that there are so far."""
    if job.order["kind"] != "batch":
        raise Refusal("invalid_request", "Only a batch has an output. This job has a report")
    order = BatchOrder.model_validate(job.order)
    async with workspace_of(store, job) as place:

        def write() -> None:
            questions, fields = Questions.of(order, place.files[order.file]), fields_of(order)
            check_destination(path, questions.table.path, questions.table.size)
            place.journal.want(questions.requests(fields))
            write_rulings(path, questions, fields, place.journal)

        await in_thread(write)

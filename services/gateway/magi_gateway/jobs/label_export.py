"""People's labels as a table that `magi eval` reads. Importing this imports SciPy."""

from pathlib import Path

from pydantic_core import from_json, to_json

from magi_gateway.jobs.reading import Reader
from magi_gateway.jobs.workspace import in_thread
from magi_shared.batch import columns
from magi_shared.batch.journal import Answered
from magi_shared.batch.label_source import usable_labels
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import to_request
from magi_shared.tables.writing import write_table

_OF_A_LABEL = ("question", "context", "label", "note", "by", "source", "sampled", "left_out")


async def export_labels(reader: Reader, council: str, path: Path, *, every: bool) -> list[str]:
    """With a batch's columns, so that the votes are read back too. Gives what to say of it."""
    request = to_request({"question": "?", "council": council})
    labels, notes = await usable_labels(reader, request, every=every)
    if not labels:
        raise Refusal(
            "not_found", ". ".join([f"No case of {council} has a label to export", *notes])
        )
    ours = columns.names_for(label.final for label in labels)
    spool, partial, hidden = path.with_name("spool"), 0, 0
    with spool.open("wb") as rows:
        for label in labels:
            if not (result := await reader.result(label.case_id)):
                hidden += 1
                continue
            asked = await reader.material(label.case_id)
            left_out = [part for part in ("attachments", "conversation_history") if part in asked]
            partial += bool(left_out)
            said = label.answer, label.note, label.by, label.source, label.sampled
            cells = columns.cells_for(Answered(result, None, 0), 0)
            row = asked["question"], asked.get("context"), *said, ", ".join(left_out) or None
            rows.write(to_json([*row, *map(cells.get, ours)]) + b"\n")

    def write() -> None:
        with spool.open("rb") as rows:
            names = [*_OF_A_LABEL, *(columns.PREFIX + name for name in ours)]
            write_table(path, names, (dict(enumerate(from_json(line))) for line in rows))

    await in_thread(write)
    if hidden:
        notes.append(f"Labels left out because their cases are not yours to read: {hidden:,}")
    if partial:
        notes.append(f"Cases whose attachments or history the file cannot hold: {partial:,}")
    return notes

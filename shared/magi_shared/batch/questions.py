"""From a table's rows to requests."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from magi_shared.batch.columns import is_ours
from magi_shared.contract.ballots import BallotTerms
from magi_shared.contract.errors import Refusal
from magi_shared.contract.jobs import BatchOrder, LabelledOrder
from magi_shared.contract.request import Request, to_request
from magi_shared.tables.rows import Row
from magi_shared.tables.table import Table

_NAMES_SHOWN = 30


def fields_of(order: BatchOrder | LabelledOrder) -> dict[str, Any]:
    """What every request has. A fault in these is the order's, and no row's."""
    asking = {"council", "rule", "on_split", "deadline_s", *BallotTerms.model_fields}
    fields = order.model_dump(include=asking, exclude_defaults=True)
    to_request(fields | {"question": "?"})
    return fields


class Questions:
    """Only the question and the context reach a model: another column may hold the answer."""

    def __init__(self, table: Table, question: str, context: str | None) -> None:
        self.table = table
        self._question = table.require(question)
        self._context = table.require(context) if context else table.find("context")
        self.columns = self._question, self._context

    @classmethod
    def of(cls, order: BatchOrder, path: Path) -> "Questions":
        table = Table(path, order.question_column, order.sheet, order.encoding)
        return cls(table, order.question_column, order.context_column)

    def notes(self, *used: int | None) -> list[str]:
        """What to say of the table, once. `used` are the columns that serve another purpose."""
        unseen = [name for name in self.table.others({*self.columns, *used}) if not is_ours(name)]
        names = ", ".join(" ".join(name[:60].split()) for name in unseen[:_NAMES_SHOWN])
        more = f" and {len(unseen) - _NAMES_SHOWN:,} more" if unseen[_NAMES_SHOWN:] else ""
        told = f"No model sees these columns: {names}{more}."
        return [*self.table.notes, told] if unseen else list(self.table.notes)

    def asked_in(self, row: Row) -> dict[str, str]:
        said = {"question": row.text(self._question), "context": row.text(self._context)}
        return {name: text for name, text in said.items() if text}

    def request(self, row: Row, fields: dict[str, Any]) -> Request | str:
        """Or else what is wrong with the row."""
        if (fault := row.fault_in(*self.columns)) or "question" not in (
            asked := self.asked_in(row)
        ):
            return fault or "It has no question"
        try:
            return to_request(fields | asked)
        except Refusal as refusal:
            return str(refusal)

    def requests(self, fields: dict[str, Any]) -> Iterator[tuple[int, Request]]:
        for row in self.table.rows():
            if isinstance(request := self.request(row, fields), Request):
                yield row.number, request
